export interface Slot {
  start: number;
  end: number;
}

export class Day {
  private slots: Slot[] = [];

  book(slot: Slot): void {
    if (this.slots.some((other) => other.start < slot.end && slot.start < other.end)) {
      throw new RangeError("already booked");
    }
    this.slots.push(slot);
  }

  get busy(): number {
    return this.slots.reduce((total, slot) => total + slot.end - slot.start, 0);
  }
}
