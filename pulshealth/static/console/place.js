// Keeps the reader's place when a period, or a page of a list, is chosen and the page loads anew.
// What does so lies inside an element with `data-place`.
{
  const places = [...document.querySelectorAll("[data-place]")];
  const folds = [...document.querySelectorAll("details.ph-fold[id]")];

  const remember = ({ target }) => {
    const place = target.closest("[data-place]");
    if (!place) return;
    const left = {
      path: location.pathname,
      time: Date.now(),
      name: place.dataset.place,
      top: place.getBoundingClientRect().top,
      openFolds: folds.filter((fold) => fold.open).map((fold) => fold.id),
    };
    sessionStorage.setItem("place", JSON.stringify(left));
  };
  document.addEventListener("submit", remember);
  document.addEventListener("click", (event) => {
    const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
    if (event.target.closest("a[href]") && !opensElsewhere) remember(event);
  });

  // Charts arrive later and move what is under them, so the place is held until the reader acts.
  const hold = (element, top) => {
    const observer = new ResizeObserver(() => scrollBy(0, element.getBoundingClientRect().top - top));
    observer.observe(document.getElementById("content"));
    for (const action of ["wheel", "pointerdown", "keydown"]) addEventListener(action, () => observer.disconnect(), { once: true });
    setTimeout(() => observer.disconnect(), 10000);
  };

  const left = JSON.parse(sessionStorage.getItem("place"));
  sessionStorage.removeItem("place");
  const place = places.find((element) => element.dataset.place === left?.name);
  if (place && left.path === location.pathname && Date.now() - left.time < 60000) {
    for (const fold of folds) fold.open = left.openFolds.includes(fold.id);
    const list = place.previousElementSibling;
    // The next page of a table is read from its first row.
    if (left.name === "pages" && list?.matches(".ph-table")) hold(list, 80);
    else hold(place, left.top);
  }
}
