// Unsaved work in the browser's storage.
//
// Each tab has a copy of its own, since two may edit one graph. The shared copy is the latest
// tab's, and outlasts it.

export class Autosave {
  /** Whether the storage was too full for the latest write. */
  failed = false;
  #written = null;

  constructor(name) {
    this.name = name;
  }

  read() {
    this.#written = sessionStorage.getItem(this.name) ?? localStorage.getItem(this.name);
    return JSON.parse(this.#written);
  }

  write(work) {
    this.drop();
    this.#written = JSON.stringify(work);
    try {
      sessionStorage.setItem(this.name, this.#written);
      localStorage.setItem(this.name, this.#written);
    } catch {
      this.failed = true;
    }
  }

  drop() {
    this.failed = false;
    sessionStorage.removeItem(this.name);
    if (localStorage.getItem(this.name) === this.#written) localStorage.removeItem(this.name);
  }
}
