import assert from 'node:assert/strict';
import { Timetable } from '../src/timetable.js';

export function sampleNetwork() {
  return new Timetable()
    .add('red', 'Harbour', 'Market', '08:30', '08:40')
    .add('red', 'Harbour', 'Market', '08:00', '08:10')
    .add('blue', 'Market', 'Zoo', '08:11', '08:21')
    .add('blue', 'Market', 'Zoo', '08:14', '08:24')
    .add('green', 'Harbour', 'Zoo', '08:05', '08:50');
}

export function assertJourney(journey, lines, arrives) {
  assert.deepEqual(journey.legs.map((leg) => leg.line), lines);
  assert.equal(journey.arrives, arrives);
}
