export * from '../expect';
