// Shows a page that says so when Today cannot be loaded. It caches nothing.
const OFFLINE_PAGE = "{{ offline_page|escapejs }}";

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("fetch", (event) => {
  if (event.request.mode !== "navigate" || event.request.method !== "GET") return;
  const headers = { "Content-Type": "text/html; charset=utf-8" };
  event.respondWith(fetch(event.request).catch(() => new Response(OFFLINE_PAGE, { headers })));
});
