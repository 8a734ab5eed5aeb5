import { parseTime } from './clock.js';

export class Timetable {
  #trips = [];

  add(line, from, to, departs, arrives) {
    const trip = { line, from, to, departs: parseTime(departs), arrives: parseTime(arrives) };
    if (trip.arrives <= trip.departs) throw new RangeError('a trip must arrive after it departs');
    this.#trips.push(trip);
    return this;
  }

  departures(stop, after = 0) {
    return this.#trips
      .filter((trip) => trip.from === stop && trip.departs >= after)
      .sort((a, b) => a.departs - b.departs);
  }

  next(stop, after) {
    return this.departures(stop, after)[0] ?? null;
  }

  stops() {
    return [...new Set(this.#trips.flatMap((trip) => [trip.from, trip.to]))].sort();
  }
}
