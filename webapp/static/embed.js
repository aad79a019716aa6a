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
    dialog[open] { display: flex; flex-direction: column; color-scheme: light dark; font: 1rem system-ui, sans-serif; }
    dialog form { display: flex; gap: 1rem; margin: 0; padding: 1rem; }
    dialog input { flex: 1; min-width: 0; }
    button { border: 0; background: none; color: inherit; font: inherit; cursor: pointer; }
    iframe { flex: 1; min-height: 0; border: 0; }`);
  shadow.adoptedStyleSheets = [sheet];

  function searchBox(parent) {
    const form = make("form", { action: new URL("search", base), role: "search" }, parent);
    if (site) make("input", { type: "hidden", name: "site", value: site }, form);
    return make("input", { type: "search", name: "q", placeholder: label, ariaLabel: label, autocomplete: "off" }, form);
  }
  const box = searchBox(shadow);
  const dialog = make("dialog", { ariaLabel: label }, shadow);
  // Only the results are framed: keys pressed while the focus passes to another origin are lost.
  const field = searchBox(dialog);
  const closer = make("button", { type: "button", textContent: "Close" }, field.form);
  let frame;
  let latest; // a frame that is still loading hears nothing, so this is told again once it is ready

  function tell(silkline) {
    latest = silkline;
    frame.contentWindow.postMessage({ silkline }, base.origin);
  }
  const ask = () => tell({ q: field.value });
  function load() {
    frame ??= make("iframe", { title: label, src: new URL(`embed?${new URLSearchParams({ site })}`, base) }, dialog);
  }
  function open() {
    load();
    if (!box.value || dialog.open) return;
    field.value = box.value;
    box.value = "";
    dialog.showModal();
    ask();
  }
  function close() {
    dialog.close();
    box.blur(); // after a click, Chromium gives the box its focus back but no caret
    box.focus();
  }
  box.addEventListener("focus", load);
  box.addEventListener("input", (event) => event.isComposing || open());
  box.addEventListener("compositionend", open);
  field.addEventListener("input", ask);
  field.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Escape", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    event.key === "Escape" ? close() : tell({ q: field.value, enter: true });
  });
  shadow.addEventListener("keydown", (event) => event.stopPropagation()); // or letters would fire the page's shortcuts
  dialog.addEventListener("click", (event) => [dialog, closer].includes(event.target) && close());
  addEventListener("message", (event) => {
    if (event.source !== frame?.contentWindow) return;
    if (event.data === "silkline:close") close();
    if (event.data === "silkline:leave") field.focus();
    if (event.data === "silkline:ready" && latest) tell(latest);
  });

  const place = () => (document.body.contains(script) ? script.after(holder) : document.body.prepend(holder));
  document.body ? place() : addEventListener("DOMContentLoaded", place);
})();
