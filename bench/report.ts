export { cpuOf, percent, printTable } from './passages/pack.ts'
