// The buttons that turn a table's pages. They stay the same elements, so that the keyboard's focus stays on them.

class Pager {
  /**
   * @param {Element} section
   * @param {(page: number) => void} turnTo
   */
  constructor(section, turnTo) {
    this.section = section;
    this.bar = section.querySelector(".pages") ?? element("p", { class: "pages" });
    this.position = element("span", { role: "status" });
    this.page = 1;
    /** The page that each button leads to. */
    this.targets = [1, 1, 1, 1];
    this.buttons = ["First", "Previous", "Next", "Last"].map((text, at) => button({}, () => {
      if (this.targets[at] === this.page) return;
      turnTo(this.targets[at]);
      // A pointer's reader goes on at the top. With the keyboard, the focus must stay in view.
      if (!this.buttons[at].matches(":focus-visible")) section.scrollIntoView();
    }, text));
  }

  /**
   * @param {number} page
   * @param {number} pages
   */
  show(page, pages) {
    if (pages === 1) return this.bar.remove();
    [this.page, this.targets] = [page, [1, Math.max(1, page - 1), Math.min(pages, page + 1), pages]];
    this.buttons.forEach((step, at) => step.setAttribute("aria-disabled", String(this.targets[at] === page)));
    this.position.textContent = `Page ${grouped(page)} of ${grouped(pages)}`;
    if (!this.position.isConnected) {
      this.bar.replaceChildren(...this.buttons.slice(0, 2), this.position, ...this.buttons.slice(2));
      this.section.append(this.bar);
    }
    this.bar.querySelector(":focus-visible")?.scrollIntoView({ block: "nearest" });
  }
}
