import test from 'node:test';
import assert from 'node:assert/strict';
import { plan, duration } from '../src/planner.js';
import { sampleNetwork, assertJourney } from '../support/network.js';

test('finds a direct trip', () => {
  assertJourney(plan(sampleNetwork(), 'Harbour', 'Market', 470), ['red'], 490);
});

test('leaves time to change lines', () => {
  assertJourney(plan(sampleNetwork(), 'Harbour', 'Zoo', 470), ['red', 'blue'], 504);
});

test('gives null when there is no route', () => {
  assert.equal(plan(sampleNetwork(), 'Zoo', 'Harbour', 470), null);
});

test('measures duration from the first departure', () => {
  assert.equal(duration(plan(sampleNetwork(), 'Harbour', 'Market', 470)), 10);
});
