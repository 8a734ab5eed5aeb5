const CHANGE_MINUTES = 3;

export function plan(timetable, from, to, time) {
  let best = null;
  const visit = (stop, ready, legs) => {
    for (const trip of timetable.departures(stop, ready)) {
      if (legs.some((leg) => leg.from === trip.to)) continue;
      const route = [...legs, trip];
      if (trip.to !== to) visit(trip.to, trip.arrives + CHANGE_MINUTES, route);
      else if (!best || trip.arrives < best.arrives) best = { legs: route, arrives: trip.arrives };
    }
  };
  visit(from, time, []);
  return best;
}

export function duration(journey) {
  return journey.arrives - journey.legs[0].departs;
}
