// Keeps the report in step with its form, so that what is printed is what the form shows.

const form = document.getElementById("report-form");
const report = document.getElementById("report");
let refreshing = Promise.resolve();
let requests = 0;

function showQuestions() {
  const section = report.querySelector("#questions");
  if (!section) return;
  section.querySelector("p").textContent = form.elements.questions.value;
  section.hidden = !form.elements.questions.value.trim();
}

// At once, since the browser's own Print does not wait for the server.
function hideUnticked() {
  const ticked = new FormData(form).getAll("sections");
  for (const part of report.querySelectorAll("[data-section]")) part.hidden = !ticked.includes(part.dataset.section);
}

async function refresh(withChoices) {
  const number = ++requests;
  const response = await fetch(location.pathname, { method: "POST", body: new URLSearchParams(new FormData(form)) }).catch(() => null);
  const page = new DOMParser().parseFromString(response?.ok ? await response.text() : "", "text/html");
  if (number !== requests) return;
  const fresh = page.getElementById("report");
  report.replaceChildren(...(fresh ? fresh.childNodes : ["The report could not be updated. Press Update."]));
  if (fresh && withChoices) document.getElementById("report-choices").replaceWith(page.getElementById("report-choices"));
  showQuestions();
}

let hasNewDates = false;
form.addEventListener("input", ({ target }) => {
  if (target.name === "questions") return showQuestions();
  hasNewDates ||= target.type === "date";
  if (target.type === "date") report.replaceChildren();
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
  if ([...form.querySelectorAll("input:not([type=hidden]), textarea")].some(isChanged)) refreshing = refresh(true);
});
