// <image-steps>: an image at the step that its slider chooses. The address holds that as STEP~KEY; without it, the latest shows.
import { addressQuery, changeAddress } from "./address.js";

const partsOf = (text) => text.split("~");

class ImageSteps extends HTMLElement {
  static observedAttributes = ["data-frames"];
  #frames = [];

  connectedCallback() {
    this.oninput = ({ target }) => this.#show(Number(target.value));
    this.onchange = ({ target: { value, max } }) => {
      const others = addressQuery()
        .getAll("step")
        .filter((text) => partsOf(text)[1] !== this.dataset.key);
      changeAddress({ step: value === max ? others : [...others, `${this.#frames[value][0]}~${this.dataset.key}`] });
    };
  }

  attributeChangedCallback() {
    const slider = this.querySelector("input");
    const [wanted] =
      addressQuery()
        .getAll("step")
        .map(partsOf)
        .find(([, key]) => key === this.dataset.key) ?? [];
    const held = slider.matches(":active") ? this.#frames[slider.value]?.[0] : Number(wanted);
    this.#frames = JSON.parse(this.dataset.frames);
    slider.max = this.#frames.length - 1;
    const at = this.#frames.findIndex(([step]) => step >= held);
    slider.value = at < 0 ? slider.max : at;
    this.#show(Number(slider.value));
  }

  #show(at) {
    const [step, url] = this.#frames[at];
    const text = `step ${step.toLocaleString("en-US")}`;
    this.querySelector("a").href = url;
    this.querySelector("img").src = url;
    this.querySelector("input").ariaValueText = text;
    this.querySelector("output").textContent = text;
  }
}

customElements.define("image-steps", ImageSteps);
