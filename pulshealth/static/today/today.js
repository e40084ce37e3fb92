// Sends Today's forms without leaving the page, so that a failed save keeps what was typed.
// Nothing is put into the browser's storage.
const settings = document.body.dataset;
const stale = document.getElementById("stale");
// When Save was first pressed, for each form whose answer has not come.
const firstPressed = new WeakMap();
let isSaving = false;
let lastSaveAt = 0;
let dosesDrawnAt = 0;

// Returns the server's page. Otherwise it throws an error whose message is for the reader.
async function load(address, options = {}) {
  const giveUp = new AbortController();
  setTimeout(() => giveUp.abort(), 15000);
  let response, text;
  try {
    response = await fetch(address, { ...options, cache: "no-store", signal: giveUp.signal });
    text = await response.text();
  } catch {
    throw new Error(settings.unreachable);
  }
  if (response.redirected) throw new Error(settings.loggedOut);
  // A proxy answers these while the server is down.
  if (response.status >= 502) throw new Error(settings.unreachable);
  const page = new DOMParser().parseFromString(text, "text/html");
  if (!response.ok || !page.getElementById("doses")) throw new Error(settings.refused);
  return page;
}

function replace(page, id) {
  const fresh = page.getElementById(id);
  if (fresh) document.getElementById(id).replaceWith(fresh);
  if (id === "doses") dosesDrawnAt = Date.now();
}

function say(form, text, look) {
  form.querySelector("[data-progress]")?.remove();
  const line = Object.assign(document.createElement("p"), { className: look, textContent: text });
  line.setAttribute("role", "alert");
  line.dataset.progress = "";
  form.append(line);
  line.scrollIntoView({ block: "nearest" });
}

async function save(form, button) {
  if (isSaving) return;
  // The second half of a double tap would hit whichever dose has moved under the finger.
  if (form.closest("#doses") && Date.now() - dosesDrawnAt < 700) return;
  isSaving = true;
  lastSaveAt = Date.now();
  if (!firstPressed.has(form)) firstPressed.set(form, Date.now());
  const body = new URLSearchParams(new FormData(form));
  if (button?.name) body.set(button.name, button.value);
  body.set("waited", Math.max(0, Math.floor((Date.now() - firstPressed.get(form)) / 1000)));
  if (body.has("time_zone")) body.set("time_zone", Intl.DateTimeFormat().resolvedOptions().timeZone);
  const id = form.closest("[data-part]").id;
  say(form, settings.saving, "");
  try {
    const page = await load(settings.address, { method: "POST", body });
    replace(page, id);
    stale.hidden = true;
    document.getElementById(id).querySelector("[data-outcome]")?.focus();
  } catch (error) {
    say(form, error.message, "warning");
  } finally {
    isSaving = false;
  }
}

async function search(form) {
  try {
    const page = await load(`${settings.address}?${new URLSearchParams(new FormData(form))}`);
    const matches = document.getElementById("matches");
    matches.replaceChildren(...page.getElementById("matches").childNodes);
    matches.scrollIntoView({ block: "nearest" });
  } catch {
    stale.hidden = false;
    stale.scrollIntoView();
  }
}

// Another carer may have logged a dose, or the page may have been open since yesterday.
async function refresh() {
  if (document.hidden || isSaving) return;
  // Next morning, last night's "Saved" would read as if today's reading were in.
  if (Date.now() - lastSaveAt > 300000) document.querySelectorAll("details .done").forEach((line) => line.remove());
  const saveBefore = lastSaveAt;
  try {
    const page = await load(settings.address);
    if (lastSaveAt !== saveBefore) return;
    stale.hidden = true;
    replace(page, "heading");
    // A form's token changes when the login is renewed in another tab.
    const token = page.querySelector("[name=csrfmiddlewaretoken]")?.value;
    for (const field of document.getElementsByName("csrfmiddlewaretoken")) field.value = token;
    // Left alone while nothing has changed, so that the focus and a "not saved" stay.
    const state = (of) => of.querySelector("#doses [data-state]")?.dataset.state;
    if (state(page) !== state(document)) replace(page, "doses");
  } catch {
    stale.hidden = false;
  }
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target.id === "search") search(event.target);
  else save(event.target, event.submitter);
});

document.addEventListener("input", (event) => {
  const field = event.target;
  // Other digits are another reading, and an earlier "Saved" is not about them.
  firstPressed.delete(field.form);
  field.closest("[data-part]")?.querySelector(".done")?.remove();
  // A pressure is complete at 100 to 299, or 30 to 99. Moving on saves a tap for each field.
  if (!field.form.matches("[data-moves-on]") || event.inputType !== "insertText") return;
  if (!/^([12]\d\d|[3-9]\d)$/.test(field.value)) return;
  const fields = [...field.form.querySelectorAll("input[type=text]")];
  const next = fields[fields.indexOf(field) + 1];
  if (next && !next.value) next.focus();
});

setInterval(refresh, 30000);
document.addEventListener("visibilitychange", refresh);
addEventListener("online", refresh);
addEventListener("offline", () => (stale.hidden = false));
addEventListener("pageshow", (event) => event.persisted && refresh());
// Browsers have service workers only over https.
navigator.serviceWorker?.register(settings.worker).catch(() => {});
