// The scikit-learn and the Slurm that the tests of Slurm use.
export { install } from "../slurm/install";
