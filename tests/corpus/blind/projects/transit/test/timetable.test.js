import { describe, it, beforeEach } from 'node:test';
import assert from 'node:assert/strict';
import { sampleNetwork } from '../support/network.js';

describe('Timetable', () => {
  let table;
  beforeEach(() => {
    table = sampleNetwork();
  });

  it('lists departures in order', () => {
    assert.deepEqual(table.departures('Harbour').map((trip) => trip.departs), [480, 485, 510]);
  });

  it('includes a trip leaving right now', () => {
    assert.equal(table.next('Harbour', 485).line, 'green');
  });

  it('has nothing after the last trip', () => {
    assert.equal(table.next('Harbour', 600), null);
  });

  it('lists each stop once', () => {
    assert.deepEqual(table.stops(), ['Harbour', 'Market', 'Zoo']);
  });

  it('rejects a trip that runs backwards', () => {
    assert.throws(() => table.add('red', 'Zoo', 'Market', '09:00', '08:00'), RangeError);
  });
});
