// Conveniences. Every page but its charts works without them.
"use strict";
const all = (selector) => [...document.querySelectorAll(selector)];

// Keys: / to the search box, j and k through a list, x to tick the entry, n and p through a page's matches.
addEventListener("keydown", (event) => {
  const focused = document.activeElement;
  if (event.key === "Escape") {
    for (const menu of all("details.menu[open]")) {
      menu.open = false;
      if (menu.contains(focused)) menu.querySelector("summary").focus();
    }
    if (focused.matches("input:not([type=search])")) focused.blur();
  }
  const isTyping = focused.matches("input:not([type=checkbox]), textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") {
    event.preventDefault();
    const box = document.querySelector("main input[type=search]");
    box ? box.select() : document.querySelector("nav a[href^='/explore']")?.click();
    box?.focus();
  } else if (event.key === "j" || event.key === "k") {
    const links = all("main a.title, main h3 a").filter((link) => link.offsetParent);
    const entry = focused.closest(".entry");
    const place = links.findIndex((link) => link === focused || entry?.contains(link));
    links[Math.max(place + (event.key === "j" ? 1 : -1), 0)]?.focus();
  } else if (event.key === "x") {
    focused.closest(".entry")?.querySelector("[type=checkbox]")?.click();
  } else if (event.key === "n" || event.key === "p") {
    document.querySelector(`[data-step="${event.key === "n" ? 1 : -1}"]`)?.click();
  }
});

// Previous and Next lead on from the match that the address names.
function followMatch() {
  const [number, total] = [Number(location.hash.match(/^#match-(\d+)$/)?.[1]), all("mark[id]").length];
  if (!number || number > total) return;
  document.querySelector("#finder strong").textContent = `${number} of ${total}`;
  for (const link of all("[data-step]")) link.hash = `match-${((number - 1 + Number(link.dataset.step) + total) % total) + 1}`;
  all("#matches a").forEach((link, place) => (link.ariaCurrent = place + 1 === number ? "true" : null));
}
addEventListener("hashchange", followMatch);
followMatch();

// A jump within a page takes no place in the history, so that one Back leaves the page.
addEventListener("click", (event) => {
  const jump = event.target.closest(".finder [data-step], .jumps a");
  if (!jump) return;
  event.preventDefault();
  location.replace(jump.href);
});

// Browsers offer the clipboard only over HTTPS, or on this machine.
addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  if (!navigator.clipboard) return prompt("Copy this:", button.dataset.copy);
  await navigator.clipboard.writeText(button.dataset.copy);
  const label = button.textContent;
  button.textContent = "Copied";
  if (label !== "Copied") setTimeout(() => (button.textContent = label), 2000);
});

// A page keeps its way back in its address, and the list puts the focus on the page that was read.
const back = document.getElementById("back");
if (back) {
  const here = new URL(location);
  here.searchParams.set("back", back.pathname + back.search);
  history.replaceState(null, "", here);
}
if (location.hash.startsWith("#page-")) {
  const isRead = (link) => new URL(link.href).searchParams.get("id") === location.hash.slice("#page-".length);
  all("main a[href]").find(isRead)?.focus();
}

addEventListener("click", (event) => {
  for (const menu of all("details.menu[open]")) menu.open = menu.contains(event.target);
});

// A menu that the focus has left would cover what comes next.
addEventListener("focusin", (event) => {
  if (event.target.matches("main")) return;  // as after a click on a menu's plain text
  for (const menu of all("details.menu[open]")) menu.open = menu.contains(event.target);
});

// A change may take a while: say so, and take no second click.
addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || event.submitter?.formMethod === "get") return;
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  form.ariaBusy = "true";
});
addEventListener("pageshow", () => all("form").forEach((form) => (form.ariaBusy = null)));

// The server would cut a larger upload off, and the form with it.
for (const chooser of all("input[data-most-bytes]")) {
  chooser.addEventListener("change", () => {
    const most = Number(chooser.dataset.mostBytes);
    const isOver = [...chooser.files].reduce((sum, file) => sum + file.size, 0) > most || chooser.files.length > 900;
    chooser.setCustomValidity(isOver ? `Upload at most 900 files and ${Math.round(most / 2 ** 20)} MB at a time.` : "");
    chooser.reportValidity();
  });
}

// The suggested values follow the chosen field.
for (const chooser of all("select[data-suggests]")) {
  const box = document.getElementById(chooser.dataset.suggests);
  const follow = () => box.setAttribute("list", `values-${chooser.selectedIndex}`);
  chooser.addEventListener("change", follow);
  follow();
}

if (matchMedia("(max-width: 52rem)").matches) {
  for (const filters of all("details.filters:not(.in-use)")) filters.open = false;
  document.querySelector(".sections [aria-current]")?.scrollIntoView({ inline: "center", block: "nearest" });
}

// A part marked data-live is fetched again until it comes without the mark.
async function refresh() {
  const live = document.querySelector("[data-live]");
  if (!live) return;
  try {
    const response = await fetch(location.href, { redirect: "manual" });
    if (response.type === "opaqueredirect") return location.reload();
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(live.id);
    if (!fresh?.hasAttribute("data-live")) return location.reload();
    if (fresh.innerHTML !== live.innerHTML) live.replaceChildren(...fresh.childNodes);
  } catch {
    // The server is away for the moment; the next try may reach it.
  }
  setTimeout(refresh, 1500);
}
setTimeout(refresh, 1000);
