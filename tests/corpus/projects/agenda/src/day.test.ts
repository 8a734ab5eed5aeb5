import { beforeEach, describe, expect, test } from "vitest";

import { Day } from "./day";

describe("Day", () => {
  let day: Day;

  beforeEach(() => {
    day = new Day();
    day.book({ start: 540, end: 600 });
  });

  test("adds up its bookings", () => {
    day.book({ start: 600, end: 630 });
    expect(day.busy).toBe(90);
  });

  test("refuses an overlap", () => {
    expect(() => day.book({ start: 570, end: 660 })).toThrow("already booked");
  });
});
