import { testMissedSaves } from '../support/missed-saves.mjs';

testMissedSaves('vitest');
