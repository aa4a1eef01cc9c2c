// Runs in every document before its own scripts, so that tab.py can ask how far the page has got.
(() => {
  const LONGEST_TIMER = 5000;
  const timers = new Set();
  const setOnce = window.setTimeout.bind(window);

  for (const kind of ["Timeout", "Interval"]) {
    const set = window["set" + kind].bind(window);
    const clear = window["clear" + kind].bind(window);
    window["set" + kind] = (work, delay, ...rest) => {
      const timer = set(work, delay, ...rest);
      if (!(delay > LONGEST_TIMER)) {
        timers.add(timer);
        if (kind === "Timeout") setOnce(() => timers.delete(timer), delay);
      }
      return timer;
    };
    window["clear" + kind] = (timer) => {
      timers.delete(timer);
      clear(timer);
    };
  }
  // Nobody is there to answer.
  window.alert = window.confirm = window.prompt = window.print = () => {};

  const elements = () => [...document.querySelectorAll("*")];

  // Shadow trees are not part of outerHTML, so each is put in its host's place, in a document that runs nothing.
  const flattened = (node, inert) => {
    const copy = inert.importNode(node, false);
    const assigned = node.assignedNodes?.() ?? [];
    for (const child of assigned.length ? assigned : (node.shadowRoot ?? node).childNodes) {
      copy.appendChild(flattened(child, inert));
    }
    return copy;
  };

  window.__webmine = {
    state() {
      const shadows = elements().map((element) => element.shadowRoot?.textContent.length ?? 0);
      return {
        loaded: document.readyState === "complete" && location.protocol.startsWith("http"),
        characters: shadows.reduce((sum, n) => sum + n, document.body?.innerText.length ?? 0),
        elements: shadows.length,
        has_timers: timers.size > 0,
      };
    },
    scroll() {
      const boxes = elements().filter((box) => box.clientHeight > 0 && box.scrollHeight > box.clientHeight);
      for (const box of boxes) box.scrollTo({ top: box.scrollHeight, behavior: "instant" });
    },
    html(most) {
      let root = document.documentElement;
      if (elements().some((element) => element.shadowRoot)) {
        root = flattened(root, document.implementation.createHTMLDocument());
      }
      const html = (document.doctype ? "<!doctype html>" : "") + (root?.outerHTML ?? "");
      return html.length > most ? false : html.toWellFormed();
    },
  };
})();
