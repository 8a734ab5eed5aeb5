const { label } = require("../lib/label");

it("puts the city in capitals", () => {
  expect(label({ name: "Ann", street: "1 Quay", city: "Cork" })).toMatchSnapshot();
});
