import { describe, expect, it } from "vitest";

import { duration, toMinutes } from "./time";

describe("toMinutes", () => {
  it.each([
    ["00:45", 45],
    ["09:30", 570],
  ])("reads %s as %i", (clock, minutes) => {
    expect(toMinutes(clock)).toBe(minutes);
  });
});

describe("duration", () => {
  it("is in minutes under an hour", () => {
    expect(duration(45)).toBe("45 min");
  });

  it("is in hours and minutes from then on", () => {
    expect(duration(135)).toBe("2 h 15 min");
  });
});
