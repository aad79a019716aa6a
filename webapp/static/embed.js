// <script src="https://search.example.org/embed.js" data-site="example.org" async></script>
// puts a search box where the tag stands. Typing in it opens a dialog of instant results.
(() => {
  const script = document.currentScript;
  const base = new URL(".", script.src);
  const { site = "", label = "Search" } = script.dataset;
  const holder = document.createElement("div");
  const shadow = holder.attachShadow({ mode: "open" });
  const make = (tag, properties, parent) => parent.appendChild(Object.assign(document.createElement(tag), properties));

  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host { display: inline-block; max-width: 100%; }
    input { box-sizing: border-box; width: 16em; max-width: 100%; padding: .45em .8em; border: 1px solid #8f8a80;
            border-radius: .6em; background: transparent; color: inherit; font: inherit; }
    dialog { width: min(44rem, 94vw); height: min(38rem, 86vh); max-width: none; margin: 7vh auto auto; padding: 0;
             border: 0; border-radius: .9rem; overflow: hidden; box-shadow: 0 20px 60px #0006; }
    dialog::backdrop { background: #0007; }
    iframe { display: block; width: 100%; height: 100%; border: 0; }`);
  shadow.adoptedStyleSheets = [sheet];

  const form = make("form", { action: new URL("search", base), role: "search" }, shadow);
  const box = make("input", { type: "search", name: "q", placeholder: label, ariaLabel: label, autocomplete: "off" }, form);
  if (site) make("input", { type: "hidden", name: "site", value: site }, form);
  const dialog = make("dialog", { ariaLabel: label }, shadow);
  let frame;
  let ready = false;

  // The frame loads on first use, and the box keeps the keyboard until it has, so no letter is lost.
  function load() {
    frame ??= make("iframe", { title: label, src: new URL(`embed?${new URLSearchParams({ site })}`, base) }, dialog);
  }
  function open() {
    load();
    if (!ready || !box.value || dialog.open) return;
    frame.contentWindow.postMessage({ silkline: box.value }, base.origin);
    box.value = "";
    dialog.showModal();
    frame.focus();
  }
  box.addEventListener("focus", load);
  box.addEventListener("input", (event) => event.isComposing || open());
  box.addEventListener("compositionend", open);
  dialog.addEventListener("click", () => dialog.close());
  addEventListener("message", (event) => {
    if (event.source !== frame?.contentWindow) return;
    if (event.data === "silkline:close") dialog.close();
    if (event.data === "silkline:ready") {
      ready = true;
      open();
    }
  });

  const place = () => (document.body.contains(script) ? script.after(holder) : document.body.prepend(holder));
  document.body ? place() : addEventListener("DOMContentLoaded", place);
})();
