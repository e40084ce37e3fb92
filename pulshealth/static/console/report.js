// Keeps the report in step with its form, so that what is printed is what the form shows.

const form = document.getElementById("report-form");
const report = document.getElementById("report");
let refreshing = Promise.resolve();
let requests = 0;

function countQuestions() {
  const counter = document.getElementById("questions-counter");
  const length = [...form.elements.questions.value].length;
  counter.querySelector("[data-count]").textContent = length;
  counter.querySelector("[data-over]").hidden = length <= Number(counter.dataset.room);
  counter.hidden = false;
}

function showQuestions() {
  countQuestions();
  const section = report.querySelector("#questions");
  if (!section) return;
  section.querySelector("p").textContent = form.elements.questions.value;
  section.hidden = !form.elements.questions.value.trim();
}

// At once, since the browser's own Print does not wait for the server.
function hideUnticked() {
  const ticked = new FormData(form).getAll("sections");
  for (const part of report.querySelectorAll("[data-section]:not([data-section=''])")) part.hidden = !ticked.includes(part.dataset.section);
}

async function refresh(withChoices) {
  const number = ++requests;
  const body = new URLSearchParams(new FormData(form));
  // They are filled in here, so their length cannot make the request fail.
  body.delete("questions");
  const response = await fetch(location.pathname, { method: "POST", body }).catch(() => null);
  const page = new DOMParser().parseFromString(response?.ok ? await response.text() : "", "text/html");
  if (number !== requests) return;
  const fresh = page.getElementById("report");
  report.replaceChildren(...(fresh ? fresh.childNodes : [report.dataset.failure]));
  report.lang = fresh?.lang || document.documentElement.lang;
  if (fresh) document.title = page.title;
  if (fresh && withChoices) document.getElementById("report-choices").replaceWith(page.getElementById("report-choices"));
  showQuestions();
}

countQuestions();

let hasNewDates = false;
form.addEventListener("input", ({ target }) => {
  if (target.name === "questions") return showQuestions();
  hasNewDates ||= target.type === "date";
  if (target.type === "date" || target.name === "language") report.replaceChildren();
  hideUnticked();
  const own = (refreshing = refresh(hasNewDates).then(() => own === refreshing && (hasNewDates = false)));
});

form.querySelector("[data-print]").addEventListener("click", async () => {
  await refreshing;
  if (report.querySelector("footer")) print();
});

// A browser may restore a form's fields on going back, without an event.
addEventListener("pageshow", () => {
  const isChanged = (field) => (field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue);
  const hasNewLanguage = form.querySelector("[name=language] :checked:not([selected])");
  if (hasNewLanguage || [...form.querySelectorAll("input:not([type=hidden]), textarea")].some(isChanged)) refreshing = refresh(true);
});
