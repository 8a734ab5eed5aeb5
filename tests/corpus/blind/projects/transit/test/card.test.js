import { describe, it, beforeEach } from 'node:test';
import assert from 'node:assert/strict';
import { TravelCard } from '../src/card.js';

describe('TravelCard', () => {
  let card;
  beforeEach(() => {
    card = new TravelCard(1000);
  });

  it('tops up', () => {
    card.topUp(500);
    assert.equal(card.balance, 1500);
    assert.throws(() => card.topUp(0), RangeError);
  });

  it('caps a day of travel', () => {
    card.charge(600);
    assert.equal(card.charge(300), 200);
    assert.equal(card.balance, 200);
  });

  it('resets the cap each day', () => {
    card.charge(800);
    card.newDay();
    assert.equal(card.charge(180), 180);
  });

  it('refuses a fare it cannot cover', () => {
    const low = new TravelCard(100);
    assert.throws(() => low.charge(180), /insufficient balance/);
    assert.equal(low.balance, 100);
  });

  it('adds nothing when the bank declines', async () => {
    const bank = { debit: async () => { throw new Error('declined'); } };
    await assert.rejects(card.autoTopUp(bank, 500), /declined/);
    assert.equal(card.balance, 1000);
  });
});
