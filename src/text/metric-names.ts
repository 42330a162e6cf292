// What the names that people give to metrics say about them.

/** Matches a name that has one of these words, which `|` separates, as a word of its own. */
export const withWord = (words: string): RegExp => new RegExp(`(?<![a-z])(${words})(?![a-z])`, "i");

const QUALITY = withWord("acc|accuracy|f1|auc|auroc|map|iou|miou|dice|bleu|rouge|r2|score|reward|return|success|exact");
export const ERROR_NAME = withWord("loss|err|error|r?mse|mae|ppl|perplexity|nll|wer|cer|fid|regret");

/** Whether it names a measure of quality or of error. */
export const soundsLikeResult = (name: string): boolean => QUALITY.test(name) || ERROR_NAME.test(name);
