import { isPeak } from './clock.js';

const BASE = 180;
const PER_ZONE = 60;
const RATES = { adult: 1, child: 0.5, senior: 0.6 };

export function zonesCrossed(from, to) {
  return Math.abs(from - to) + 1;
}

export function singleFare({ from, to, time, rider = 'adult' }) {
  if (!(rider in RATES)) throw new TypeError(`unknown rider: ${rider}`);
  let fare = BASE + PER_ZONE * (zonesCrossed(from, to) - 1);
  if (isPeak(time)) fare *= 1.25;
  return Math.round(fare * RATES[rider]);
}

export function formatPrice(pence) {
  return `£${(pence / 100).toFixed(2)}`;
}
