// The search box. Its index comes as scripts, since a page opened from disk may fetch nothing.
// search.py describes the files.
"use strict";
(() => {
  const root = new URL(".", document.currentScript.src);
  const form = document.querySelector("form.search");
  if (!form) return;
  const box = form.querySelector("input");
  const onPage = document.querySelector("main .results");
  const panel = onPage || form.querySelector(".results");
  const [status, list, more] = ["p", "ol", "button"].map(tag => panel.querySelector(tag));
  const STEP = onPage ? 20 : 6;
  const BY_PREFIX = 0.4; // What a longer word counts beside the word itself.
  const ENDING = 3; // So many letters may be cut off a word that no document has.

  const files = new Map();
  const load = name => {
    if (!files.has(name)) {
      files.set(name, new Promise((resolve, reject) => {
        const script = document.createElement("script");
        script.src = new URL(`search/${name}.js`, root);
        script.receive = resolve;
        script.onerror = () => { files.delete(name); reject(new Error(name)); };
        document.head.append(script);
      }));
    }
    return files.get(name);
  };
  window.indexerSearch = data => document.currentScript.receive(data);

  const plain = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase()
    .replaceAll("ß", "ss").replaceAll("ς", "σ");
  const WORD = /[\p{L}\p{N}]+(?:['’.,:·_"׳״][\p{L}\p{N}]+)*/gu;
  const PART = /[\p{L}\p{N}]+/gu;

  // The scores of the documents that have a word, by their ids.
  async function having(word, index, ending) {
    const letters = [...word];
    const hash = letters.slice(0, index.prefix)
      .reduce((sum, letter) => (sum * 131 + letter.codePointAt(0)) % 65521, 0);
    const entries = await load(`words-${hash % index.files}`);
    const scores = new Map();
    const shortest = Math.min(letters.length, Math.max(letters.length - ending, index.prefix + 1));
    for (let length = letters.length; length >= shortest && !scores.size; length--) {
      const start = " " + letters.slice(0, length).join("");
      const mayGoOn = length === letters.length && length >= index.prefix;
      for (const [forms, postings] of entries) {
        const isExact = forms.includes(start + " ");
        if (!isExact && !(mayGoOn && forms.includes(start))) continue;
        let id = 0;
        for (const posting of postings) {
          id += Math.floor(posting / index.weights);
          const score = (posting % index.weights + 1) * (isExact ? 1 : BY_PREFIX);
          if (!(scores.get(id) > score)) scores.set(id, score);
        }
      }
    }
    const rarity = Math.log(1 + index.documents / scores.size);
    for (const [id, score] of scores) scores.set(id, score * rarity);
    return scores;
  }

  // The ids of the documents that have all the words, best first.
  async function find(query, index) {
    const found = await Promise.all((plain(query).match(WORD) || []).map(async word => {
      const parts = word.match(PART);
      const whole = await having(parts.join(""), index, parts.length > 1 ? 0 : ENDING);
      return whole.size ? [whole] : Promise.all(parts.map(part => having(part, index, ENDING)));
    }));
    const [fewest = [], ...others] = found.flat().sort((a, b) => a.size - b.size);
    return [...fewest].filter(([id]) => others.every(scores => scores.has(id)))
      .map(([id, score]) => [id, others.reduce((sum, scores) => sum + scores.get(id), score)])
      .sort((a, b) => b[1] - a[1] || a[0] - b[0]).map(([id]) => id);
  }

  function item([address, title, opening]) {
    const [entry, link, text] = ["li", "a", "span"].map(tag => document.createElement(tag));
    Object.assign(link, {href: new URL(address, root), textContent: title, dir: "auto"});
    Object.assign(text, {textContent: opening, dir: "auto"});
    entry.append(link, text);
    return entry;
  }

  let latest = 0;
  async function show(count) {
    const turn = ++latest, query = box.value.trim(), said = panel.dataset;
    let message = "", hits = [], total = 0;
    try {
      if (query) {
        const index = await load("index"), ids = await find(query, index);
        if (turn !== latest) return;
        hits = await Promise.all(ids.slice(0, Math.max(count, 20)).map(async id =>
          (await load(`titles-${Math.floor(id / index.titles)}`))[id]));
        // Words alone do not tell "C++" from "C".
        const isTitle = hit => plain(hit[1]) === plain(query);
        hits = hits.filter(Boolean).sort((a, b) => isTitle(b) - isTitle(a)).slice(0, count);
        total = ids.length;
        message = [said.none, said.one][total]
          ?? said.many.replace("{}", total.toLocaleString(document.documentElement.lang));
      }
    } catch {
      message = said.failed;
    }
    if (turn !== latest) return;
    status.textContent = message;
    list.replaceChildren(...hits.map(item));
    more.hidden = total <= count;
    panel.hidden = !query;
  }

  box.addEventListener("input", () => {
    if (onPage) history.replaceState(null, "", `?${new URLSearchParams({q: box.value})}`);
    show(STEP);
  });
  if (onPage) {
    box.value = new URLSearchParams(location.search).get("q") ?? "";
    more.addEventListener("click", () => show(list.children.length + STEP));
    show(STEP);
  }
  const close = () => { latest++; panel.hidden = true; };
  for (const kind of ["click", "focusin"]) {
    document.addEventListener(kind, event => {
      if (!onPage && !form.contains(event.target)) close();
    });
  }
  document.addEventListener("keydown", event => {
    const stops = [box, ...(panel.hidden ? [] : list.querySelectorAll("a"))];
    const place = stops.indexOf(document.activeElement);
    const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
    if (place >= 0 && step) stops[place + step]?.focus();
    else if (place >= 0 && event.key === "Escape" && !onPage) { box.focus(); close(); }
    else if (event.key === "/" && !event.target.matches("input, textarea, [contenteditable]")) box.focus();
    else return;
    event.preventDefault();
  });
})();
