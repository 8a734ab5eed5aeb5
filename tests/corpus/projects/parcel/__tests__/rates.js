const { postage } = require("../lib/rates");

describe("postage", () => {
  test.each`
    grams   | zone        | cents
    ${500}  | ${"home"}   | ${320}
    ${2500} | ${"abroad"} | ${1550}
  `("$grams g $zone", ({ grams, zone, cents }) => {
    expect(postage(grams, zone)).toBe(cents);
  });

  test("rounds up to a whole kilo", () => {
    expect(postage(1001, "home")).toBe(440);
  });

  test("knows its zones", () => {
    expect(() => postage(1, "moon")).toThrow("unknown zone moon");
  });
});
