export default function ({ data: { album, label }, parentElement }) {
  const button = parentElement.querySelector("button") ?? parentElement.appendChild(document.createElement("button"));
  button.textContent = label;
  button.onclick = () => window.dispatchEvent(new CustomEvent("nearsight-view", { detail: { album, at: 0 } }));
}
