// What the search page and the instant results share: click beacons and moving between results.

export const root = document.body.dataset.root;

function report(event) {
  const result = event.target.closest?.("a.go")?.closest("[data-ticket]");
  if (result && event.button < 2) {
    const { url, ticket } = result.dataset;
    const q = result.closest("[data-query]").dataset.query;
    navigator.sendBeacon(`${root}/api/click`, new URLSearchParams({ q, url, ticket }));
  }
}
addEventListener("click", report);
addEventListener("auxclick", report);

/** Focus the next or the previous result. Returns false past either end. */
export function moveFocus(step) {
  const links = [...document.querySelectorAll(".result h2 a")];
  const next = links[links.indexOf(document.activeElement) + step];
  next?.focus();
  return Boolean(next);
}

/** Calls `ask` after a pause in the typing, and cancels the call before it. */
export function onTyping(input, ask) {
  let timer, controller;
  const cancel = () => {
    clearTimeout(timer);
    controller?.abort();
  };
  input.addEventListener("input", () => {
    cancel();
    controller = new AbortController();
    timer = setTimeout(() => ask(controller.signal).catch(() => {}), 60);
  });
  return cancel;
}
