// What every page does. Each command gets a button that copies it.
function addCopyButton(block) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.addEventListener("click", async () => {
    const code = block.querySelector("code");
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  block.append(button);
}
document.querySelectorAll("pre.command").forEach(addCopyButton);

// Tab stays inside an open panel of evidence.
document.addEventListener("keydown", (event) => {
  const panel = event.key === "Tab" && document.querySelector("[popover]:popover-open");
  if (!panel) return;
  const stops = [...panel.querySelectorAll("a[href], button, summary, [tabindex]")].filter((each) => each.checkVisibility());
  const at = stops.indexOf(document.activeElement);
  stops.at((at + (event.shiftKey ? -1 : 1)) % stops.length).focus();
  event.preventDefault();
});

// A site that was built without its address knows it only here.
for (const each of document.querySelectorAll("[data-site]")) {
  each.querySelector("code").append(new URL(".", location).href);
  each.hidden = !location.protocol.startsWith("http");
}
