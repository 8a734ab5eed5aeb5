import { describe, it } from 'node:test';
import assert from 'node:assert/strict';
import { singleFare, zonesCrossed, formatPrice } from '../src/fares.js';

const FARES = [
  ['one zone', { from: 1, to: 1, time: 720 }, 180],
  ['three zones', { from: 1, to: 3, time: 720 }, 300],
  ['peak', { from: 1, to: 2, time: 480 }, 300],
  ['child', { from: 1, to: 2, time: 720, rider: 'child' }, 120],
  ['senior', { from: 1, to: 2, time: 720, rider: 'senior' }, 144],
  ['child at peak', { from: 1, to: 1, time: 480, rider: 'child' }, 113],
];

describe('singleFare', () => {
  for (const [name, trip, pence] of FARES) {
    it(`prices ${name}`, () => {
      assert.equal(singleFare(trip), pence);
    });
  }

  it('rejects an unknown rider', () => {
    assert.throws(() => singleFare({ from: 1, to: 1, time: 720, rider: 'dog' }), /unknown rider: dog/);
  });
});

describe('helpers', () => {
  it('counts zones in both directions', () => {
    assert.equal(zonesCrossed(1, 4), 4);
    assert.equal(zonesCrossed(4, 1), 4);
  });

  it('formats prices', () => {
    assert.equal(formatPrice(250), '£2.50');
    assert.equal(formatPrice(80), '£0.80');
  });
});
