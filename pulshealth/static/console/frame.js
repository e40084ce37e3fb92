// What surrounds every page: the menus and the skip link. It runs before the body exists.

// Error pages do without Alpine, which applies the chosen theme everywhere else.
if ("ownTheme" in document.documentElement.dataset) {
  const chosen = localStorage.getItem("adminTheme") ?? '"auto"';
  const dark = chosen === '"auto"' ? matchMedia("(prefers-color-scheme: dark)").matches : chosen === '"dark"';
  document.documentElement.classList.toggle("dark", dark);
}

// A form is sent once, however often its button or Enter is pressed while the answer is on its way.
const sending = new Set();
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (sending.has(form)) return event.preventDefault();
  sending.add(form);
  // In case the answer is a download, or never comes.
  setTimeout(() => sending.delete(form), 10000);
});
addEventListener("pageshow", () => sending.clear());
// If the answer is quick, the second click of a double click lands on the next page. Its `detail` is 2.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button, input[type=submit]");
  if (event.detail > 1 && button?.type === "submit" && button.form?.method === "post") event.preventDefault();
});

// A hidden element cannot take the focus, and Alpine may show it only in the next frame.
function focusWhenShown(element) {
  Alpine.nextTick(() => requestAnimationFrame(() => element?.focus()));
}

function focusOn(id) {
  focusWhenShown(document.getElementById(id));
}

// Unfold hides the page until Alpine has started. A browser that tried `autofocus` before that has given up.
document.addEventListener("alpine:initialized", () => {
  requestAnimationFrame(() => {
    if (document.activeElement === document.body) document.querySelector("[autofocus]")?.focus();
  });
});

document.addEventListener("alpine:init", () => {
  Alpine.data("menu", (open) => ({
    open,
    opener: {
      ["x-on:click"]() {
        this.open = !this.open;
      },
      ["x-bind:aria-expanded"]() {
        return this.open;
      },
    },
    escape(event) {
      if (!this.open) return;
      // One press closes one menu, and not also the sidebar around it.
      event.stopPropagation();
      this.open = false;
      this.$refs.opener.focus();
    },
  }));
});

document.addEventListener("DOMContentLoaded", () => {
  // Set here, to spare a copy of Unfold's whole page template.
  const content = document.getElementById("content");
  content?.setAttribute("role", "main");
  document.querySelector(".ph-skip")?.addEventListener("click", (event) => {
    // Unfold would take "#content" in the address for the name of a form's tab.
    event.preventDefault();
    content.tabIndex = -1;
    content.focus();
    content.addEventListener("blur", () => content.removeAttribute("tabindex"), { once: true });
  });

  // A list's Filters button is a link without an address, and only a click beside its panel closes that.
  const filters = document.querySelector('a[x-on\\:click*="filterOpen"]');
  const panel = document.getElementById("changelist-filter");
  if (filters && panel) {
    const page = Alpine.$data(filters);
    Object.assign(filters, { tabIndex: 0, role: "button" });
    Alpine.effect(() => (filters.ariaExpanded = page.filterOpen));
    filters.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      filters.click();
      focusWhenShown(panel.querySelector("a[href]"));
    });
    document.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape" || !page.filterOpen) return;
      page.filterOpen = false;
      filters.focus();
    });
  }
});
