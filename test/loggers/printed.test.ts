// The numbers that --auto reads in what a script prints.
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { capturedMetrics } from "../../src/runner/captures/patterns";
import { metricsInLine } from "../../src/runner/captures/printed/line";
import { shapeFlaw } from "../../src/runs/events/vocabulary";

const read = (line: string) =>
  metricsInLine(line)
    .map(({ name, value, unit = "", step }) => `${name} ${value}${unit}${step === undefined ? "" : ` at ${step}`}`)
    .join(", ");

test.each([
  ["loss=0.5 acc=0.9", "loss 0.5, acc 0.9"],
  ["step=3, loss=1e-3, val/acc=93.1%", "loss 0.001 at 3, val/acc 93.1% at 3"],
  ["Epoch 2/10 | step 40 | loss=nan", "loss NaN at 40"],
  ["epoch=2 step=40 loss=-inf", "epoch 2 at 40, loss -Infinity at 40"],
  ["[Epoch 3] Train Loss: 0.52, Val Loss: 0.61", "Loss 0.52 at 3, val_Loss 0.61 at 3"],
  ["test loss=0.7 test_acc=0.8", "test_loss 0.7, test_acc 0.8"],
  ["Loss: 0.9 | Val. Loss: 0.4", "Loss 0.9, val_Loss 0.4"],
  ["Training loss: 0.5 Testing loss: 0.7", "loss 0.5, testing_loss 0.7"],
  ["Evaluation loss: 0.5", "evaluation_loss 0.5"],
  ["eval value_loss=0.3 evalAcc=0.8", "eval_value_loss 0.3, evalAcc 0.8"],
  ["val_loss=0.5 best val_loss=0.3", "val_loss 0.5, best_val_loss 0.3"],
  ["val loss=0.5 (best val loss=0.3) best acc=0.9", "val_loss 0.5, best_val_loss 0.3, best_acc 0.9"],
  ["acc=0.5 (val) acc=0.7 (test)", "val_acc 0.5, test_acc 0.7"],
  ["test top-1 acc: 0.7 top-5 acc: 0.9", "test_top-1_acc 0.7, test_top-5_acc 0.9"],
  ["reward: 3.5, max reward: 10.0", "reward 3.5, max_reward 10"],
  ["Top-5 accuracy: 0.9", "Top-5_accuracy 0.9"],
  ["recon loss: 0.3", "recon_loss 0.3"],
  ["epoch 2 KL loss: 0.1", "KL_loss 0.1 at 2"],
  ["INFO loss: 0.1", "loss 0.1"],
  ["took 3 min loss=0.5", "loss 0.5"],
  ["read val.csv loss=0.5", "loss 0.5"],
  ["10/10 ━━━━ 1s 2ms/step - accuracy: 0.91 - val_loss: 0.3", "accuracy 0.91, val_loss 0.3"],
  ["Epoch 1:  50%|█████     | 5/10 [00:01<00:01,  4.9it/s, loss=0.25]", "loss 0.25 at 1"],
  ["\x1b[32mloss=0.5\x1b[0m.", "loss 0.5"],
  ["loss=tensor(0.5000, device='cuda:0', grad_fn=<NllLossBackward0>) acc=np.float32(0.9)", "loss 0.5, acc 0.9"],
  [
    "{'loss': 0.5, 'step': 3, 'name': 'a', 'ok': True, 'eval': {'f1': np.float64(0.7)}}",
    "loss 0.5 at 3, eval.f1 0.7 at 3",
  ],
  ["{'loss': '0.69', 'grad_norm': nan, 'epoch': '0.5'}", "loss 0.69 at 0.5, grad_norm NaN at 0.5"],
  ['INFO step 7 eval: {"loss": 0.5}', "eval_loss 0.5 at 7"],
  ["Test set: Average loss: 0.04, Accuracy: 9871/10000 (99%)", "test_loss 0.04"],
  ["time=3.2s version=1.2.3 at=12:30 n=1,234 id=0x1f lr=1e-3x", ""],
  ["python train.py --lr=0.1 http://localhost/?page=2", ""],
  ["Namespace(lr=0.1, sizes=(8, 64), epochs=3)", ""],
  ["  (0): Conv2d(3, 64, kernel_size=(3, 3), groups=1)", ""],
  ["Error: 404 from port: 8080, exit code: 1", ""],
  ["    loss = 0.5 * error", ""],
  ["Epoch 3 train: loss=0.5 acc=0.9 val: loss=0.6", "loss 0.5 at 3, acc 0.9 at 3, val_loss 0.6 at 3"],
  ["Results: loss: 0.5, acc: 0.9", "loss 0.5, acc 0.9"],
  ["teacher: loss=0.5 student: loss=0.7", "teacher_loss 0.5, student_loss 0.7"],
  ["INFO:root:loss=0.5 acc=0.9", "loss 0.5, acc 0.9"],
  ["INFO:__main__:recon loss: 0.3", "recon_loss 0.3"],
  ["loss=0.5 {'lr': 0.1} acc=0.9 step 7", "lr 0.1 at 7, loss 0.5 at 7, acc 0.9 at 7"],
  ["step=3 {'step': 3, 'loss': 0.5}", "loss 0.5 at 3"],
  ["[100]\ttraining's auc: 0.99\tvalid_1's auc: 0.8", "auc 0.99, valid_1_auc 0.8"],
  ["[100]\tvalid's rmse: 0.2\tholdout's rmse: 0.3", "valid_rmse 0.2, holdout_rmse 0.3"],
  ["F1 score: 0.8", "F1_score 0.8"],
  ["Test macro F1 score: 0.8", "test_macro_F1_score 0.8"],
  ["Mean absolute error: 0.4", "absolute_error 0.4"],
  ["Mean squared error: 0.5", "squared_error 0.5"],
  ["Root mean squared error: 0.7", "Root_mean_squared_error 0.7"],
  ["Test balanced accuracy: 0.7", "test_balanced_accuracy 0.7"],
  ["Evaluating: 100%|█| 10/10 [00:01<00:00, loss=0.5]", "evaluating_loss 0.5"],
  ["Epoch 3 step 1,200/5,000 loss=0.5", "loss 0.5 at 1200"],
  ["step=1_000 loss=0.5", "loss 0.5 at 1000"],
  ["{'step': '1,000', 'loss': 0.5}", "loss 0.5 at 1000"],
  ["Epoch 3, sec per iter: 0.25, loss: 0.3", "loss 0.3 at 3"],
  ["Epoch 3, sec per step=0.25, loss=0.3", "per_step 0.25 at 3, loss 0.3 at 3"],
  ["Epoch 10 val_loss=0.5 (best: 0.4 at step 300)", "val_loss 0.5 at 10"],
  ["Best val acc: 0.9 at epoch 3", "best_val_acc 0.9 at 3"],
  ["step=3", ""],
])("%s", (line, wanted) => {
  expect(read(line)).toBe(wanted);
});

test("a pattern's step may have its thousands set apart", () => {
  const found = capturedMetrics([/step (?<step>\S+) loss=(?<loss>\S+)/g], "step 12,000: loss=0.5");
  expect(found).toEqual([{ type: "metric", name: "loss", value: 0.5, step: 12000 }]);
});

test("any number that is printed comes back, and any line gives well-formed events", async () => {
  const number = fc.double({ noNaN: true, min: -1e15, max: 1e15 }).map((value) => value + 0);
  const parts = ["loss", "step", "=", ": ", " ", "{", "}", "'", "(", ")", ",", "1", ".5", "e999", "nan", "%"];
  const noise = fc.string({ unit: fc.constantFrom(...parts), maxLength: 30 });
  const property = fc.property(number, fc.nat(), noise, (value, step, line) => {
    for (const printed of [`step=${step} loss=${value}`, `{'loss': ${value}, 'step': ${step}}`])
      expect(metricsInLine(printed)).toEqual([{ type: "metric", name: "loss", value, step }]);
    expect(metricsInLine(line).map(shapeFlaw).filter(Boolean)).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
