// Small behaviours of the console's own pages.

// What the page's language calls things that have no element yet.
const scriptWords = document.currentScript.dataset;

// Reloading a page that shows a secret would post its form again, and issue another token.
if (document.querySelector("[data-shown-once]")) history.replaceState(null, "", location.href);

for (const button of document.querySelectorAll("[data-copy]")) {
  const label = button.textContent;
  button.addEventListener("click", () => {
    // navigator.clipboard does not exist over plain http, which is how a home network is usually reached.
    getSelection().selectAllChildren(document.getElementById(button.dataset.copy));
    button.textContent = document.execCommand("copy") ? button.dataset.copied : button.dataset.selected;
    setTimeout(() => (button.textContent = label), 2000);
  });
}

// Labels each cell of a wide table, which a phone then shows as a list.
function labelCells(box) {
  const headings = [...box.querySelectorAll("thead th")].map((cell) => cell.textContent);
  if (headings.length < 4 && box.scrollWidth <= box.clientWidth) return;
  box.classList.add("ph-stacked");
  for (const row of box.querySelectorAll("tbody tr")) [...row.cells].forEach((cell, index) => (cell.dataset.label = headings[index] ?? ""));
}
// A table has a width only once its fold is open, and another when the phone is turned.
const tableSizes = new ResizeObserver((changes) => requestAnimationFrame(() => changes.forEach(({ target }) => labelCells(target))));
for (const box of document.querySelectorAll(".ph-table")) {
  labelCells(box);
  tableSizes.observe(box);
}

const pairingForm = document.getElementById("pairing-form");
if (pairingForm) {
  const { person, name } = pairingForm.elements;
  const showName = () => (name.closest(".group").style.display = person.value === "new" ? "" : "none");
  person.addEventListener("change", showName);
  showName();
}

document.getElementById("upload-form")?.addEventListener("submit", ({ target }) => {
  target.dataset.busy = "";
  Object.assign(target.querySelector("button"), { disabled: true, textContent: scriptWords.uploading });
});

const zoneMenu = document.querySelector("[data-guess-zone]");
if (zoneMenu && !zoneMenu.value) zoneMenu.value = Intl.DateTimeFormat().resolvedOptions().timeZone;

// Calls `update` with the JSON at `url` every two seconds, until it returns true.
// Calls `ended` if the session is over, or what the URL showed is gone.
function poll(url, update, ended = () => {}) {
  const timer = setInterval(async () => {
    const response = await fetch(url).catch(() => null);
    if (response?.redirected || response?.status === 404) {
      clearInterval(timer);
      ended();
    } else if (response?.ok && update(await response.json())) clearInterval(timer);
  }, 2000);
}

// Reloading would lose what has been typed, or a file that is on its way up.
let hasInput = false;
document.addEventListener("input", () => (hasInput = true));
const mayReload = () => !hasInput && !document.querySelector("[data-busy]");

// Moves a job's bar, and the words beside it.
function showProgress(bar, percent) {
  bar.value = percent;
  const write = (name, text) => {
    for (const span of document.querySelectorAll(`[data-job-${name}="${bar.dataset.job}"]`)) span.textContent = text;
  };
  write("percent", percent);
  if (percent > 0) write("state", scriptWords.running);
}

const jobBars = [...document.querySelectorAll("progress[data-job]")];
if (jobBars.length) {
  poll(jobBars[0].dataset.url, (percents) => {
    for (const bar of jobBars) showProgress(bar, percents[bar.dataset.job] ?? 100);
    const ended = jobBars.filter((bar) => !(bar.dataset.job in percents));
    if (ended.length && mayReload()) {
      // Not replace(), which only scrolls if the address has a fragment.
      location.reload();
      return true;
    }
    for (const bar of ended) {
      bar.closest(".ph-job").hidden = true;
      document.querySelector(`[data-job-ended="${bar.dataset.job}"]`).hidden = false;
    }
    return ended.length === jobBars.length;
  });
}

if (document.querySelector("[data-reload]")) setTimeout(() => location.replace(location.href), 3000);

const pairingStatus = document.getElementById("pairing-status");
if (pairingStatus) {
  const show = ({ text, tone }) => {
    if (pairingStatus.textContent !== text) pairingStatus.textContent = text;
    pairingStatus.className = `ph-note ph-${tone}`;
  };
  // It goes on after the first data, since a later batch may be refused.
  poll(pairingStatus.dataset.url, show, () => show({ text: pairingStatus.dataset.ended, tone: "warn" }));
}

// A type is found by the words of its name and of its group's name, in any order, with or without accents.
const withoutAccents = (text) => text.toLowerCase().normalize("NFD").replace(/\p{Mark}/gu, "");
document.getElementById("type-search")?.addEventListener("input", ({ target }) => {
  const words = withoutAccents(target.value).split(/\s+/);
  const groups = [...document.querySelectorAll(".ph-catalog section")];
  for (const group of groups) {
    for (const entry of group.querySelectorAll("li")) {
      const names = withoutAccents(`${group.querySelector("h3").textContent} ${entry.querySelector("a").textContent}`);
      entry.hidden = !words.every((word) => names.includes(word));
    }
    group.hidden = !group.querySelector("li:not([hidden])");
  }
  document.getElementById("no-type-found").hidden = groups.some((group) => !group.hidden);
});

// A calendar is one stop for Tab. The arrow keys move between its days.
for (const calendar of document.querySelectorAll(".ph-calendar")) {
  const days = [...calendar.querySelectorAll("a")];
  const stopAt = (chosen) => days.forEach((day) => (day.tabIndex = day === chosen ? 0 : -1));
  stopAt(days.at(-1));
  calendar.addEventListener("focusin", ({ target }) => stopAt(target));
  calendar.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    days[days.indexOf(event.target) + step]?.focus();
  });
}
