export * from '../spies';
