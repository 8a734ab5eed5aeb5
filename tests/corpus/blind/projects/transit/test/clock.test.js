import test from 'node:test';
import assert from 'node:assert/strict';
import { parseTime, formatTime, isPeak } from '../src/clock.js';

test('parses a time', () => {
  assert.equal(parseTime('08:15'), 495);
  assert.equal(parseTime('0:05'), 5);
});

test('rejects malformed times', () => {
  assert.throws(() => parseTime('noon'), SyntaxError);
  assert.throws(() => parseTime('8:5'), SyntaxError);
});

test('rejects times out of range', () => {
  assert.throws(() => parseTime('24:00'), RangeError);
  assert.throws(() => parseTime('10:60'), RangeError);
});

test('formats with leading zeros', () => {
  assert.equal(formatTime(485), '08:05');
});

test('knows the peak window', () => {
  for (const [time, peak] of [[419, false], [420, true], [569, true], [570, false]]) {
    assert.equal(isPeak(time), peak);
  }
});
