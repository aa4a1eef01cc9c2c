// A box with data-narrows="SELECTOR" hides the entries that do not hold what is typed.
"use strict";
for (const box of document.querySelectorAll("[data-narrows]")) {
  const entries = [...document.querySelectorAll(box.dataset.narrows)];
  const none = document.getElementById(box.dataset.none);
  box.addEventListener("input", () => {
    const typed = box.value.trim().toLowerCase();
    for (const entry of entries) entry.hidden = !entry.dataset.name.toLowerCase().includes(typed);
    none.hidden = entries.some((entry) => !entry.hidden);
  });
}

addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details.keyword")) folded.open = true;
});

// A wide table scrolls by the arrow keys, also where it holds no link that could take the focus.
for (const box of document.querySelectorAll(".scroll:not([tabindex]):not(:has(a, button))")) box.tabIndex = 0;
