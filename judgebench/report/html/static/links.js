"use strict";
// MLflow shows this page in a sandboxed frame, which may not go to its own address, even for a fragment.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || window.top === window) return;
  event.preventDefault();
  const target = document.getElementById(link.getAttribute("href").slice(1));
  // scrollIntoView would move the page around the frame too.
  window.scrollBy(0, target.getBoundingClientRect().top);
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
});

// Nor can that frame reach another file, so there a link to one becomes the file's path.
if (window.top !== window) {
  for (const link of document.querySelectorAll("a[href^='./']")) {
    link.replaceWith(decodeURIComponent(link.getAttribute("href").slice("./".length)));
  }
}
