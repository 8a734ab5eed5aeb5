"""Each sample says SECRET or 4242 wherever a writer must not read it."""

import random

import pytest

from bot.runner.probes.signatures import signatures
from bot.runner.syntax import parse

PYTHON = '''"""SECRET"""
import SECRET
RATE: float = 4242  # SECRET
_SECRET = 1
print("SECRET")

@cached(4242, key="SECRET")
async def tax(cents: int, rate=4242, *, mode: Literal["up"] = 4242) -> Annotated[int, "a SECRET", Le(4242)]:
    # SECRET é
    """SECRET"""
    return SECRET

class Cart(Base, table="SECRET"):
    """SECRET"""
    items: list[int] = field(default=SECRET)
    def __len__(self): return SECRET
    def _SECRET(self): pass
'''
TYPESCRIPT = """#!/usr/bin/env SECRET
import SECRET from "./SECRET";
/** SECRET */
interface Options { /* SECRET */ mode: "up" | "down"; cents?: number }
export const RATES = { SECRET: 4242 }, ALIAS = SECRET;
export enum Tier { Gold = 4242 }
export function tax({ cents = 4242 }: Options, rate = SECRET): number { return SECRET; }
export const half = (cents: number) => SECRET / 4242;
@Entity("SECRET")
export class Cart extends mixin(SECRET) {
  total: number = 4242;
  private SECRET = 1;
  #SECRET() {}
  static { SECRET(); }
  constructor(public owner: string) { SECRET(); }
}
export namespace Tools { const SECRET = 1; export function trim(): void { SECRET; } }
function later(a) { SECRET; }
function SECRET() {}
export { later };
export default wrap(SECRET, `SECRET`);
"""
COMMONJS = """const SECRET = 4242;
function tax(cents, rate = SECRET) { return SECRET; }
module.exports = { tax, limit: 4242, round(cents) { SECRET; } };
exports.half = function (cents) { SECRET; };
exports.NAME = "SECRET";
"""
GO = """// SECRET
package shop
import "SECRET"
const ( Rate = 4242; aSECRET = 1 )
var Names, Others = []string{"SECRET"}, 4242
type Cart struct {
    Owner string `json:"SECRET"` // SECRET
    sync.Mutex
    aSECRET [4242]int
}
type Priced interface { Price() int }
func (c *Cart) Total(rate float64) (int, error) { return SECRET }
func aSECRET() {}
"""
RUST = """//! SECRET
use SECRET;
pub mod money;
pub const RATE: u32 = 4242;
/// SECRET
#[derive(Debug, PartialEq)]
#[doc = "SECRET"]
pub struct Cart { pub owner: String, SECRET: u32 }
#[derive(SECRET)]
struct Inner;
pub enum Tier { #[error("SECRET")] Gold = 4242, Other { rate: u32 } }
pub trait Priced { fn price(&self) -> u32 { SECRET } }
impl Cart { pub fn total(&self) -> u32 { SECRET } fn SECRET() {} pub(crate) fn SECRET2() {} }
impl Priced for Cart { fn price(&self) -> u32 { 4242 } }
macro_rules! SECRET { () => {} }
#[cfg(test)]
pub mod tests { #[test] pub fn SECRET() {} }
"""
SAMPLES = {
    "a.py": (
        PYTHON,
        'RATE: float = ...|@cached(...)|async def tax(cents: int, rate=...|Literal["up"]|class Cart(Base'
        "|items: list[int]|def __len__(self)",
    ),
    "a.ts": (
        TYPESCRIPT,
        'mode: "up"|cents?: number|RATES|Gold|tax({ cents = ... }: Options, rate = ...): number|total: number'
        "|half = (cents: number) => ...|constructor(public owner: string)|trim(): void|function later(a)",
    ),
    "a.js": (COMMONJS, "function tax(cents, rate = ...)|limit|round(cents)|exports.half = function (cents)"),
    "a.go": (GO, "package shop|Rate|Names, Others|Owner string|sync.Mutex|Price() int|Total(rate float64)"),
    "a.rs": (
        RUST,
        "pub mod money|RATE: u32|derive(Debug, PartialEq)|pub owner: String|Gold|Other { rate: u32 }"
        "|pub fn total(&self) -> u32|impl Priced for Cart",
    ),
}


@pytest.mark.parametrize("path", SAMPLES)
def test_only_public_names_are_left(path):
    text, wanted = SAMPLES[path]

    shown = signatures(parse(path, text.encode()))

    assert [part for part in wanted.split("|") if part not in shown] == []
    assert "SECRET" not in shown and "4242" not in shown


@pytest.mark.parametrize("path", SAMPLES)
def test_a_file_that_is_cut_short_shows_no_more(path):
    text = SAMPLES[path][0]
    for end in random.Random(5).sample(range(len(text)), 60):
        shown = signatures(parse(path, text[:end].encode()))

        assert "SECRET" not in shown and "4242" not in shown, text[:end]
