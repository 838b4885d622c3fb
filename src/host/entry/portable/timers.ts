export * from '../timers';
