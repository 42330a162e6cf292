// What the names that people give to metrics say about them.

/** Matches a name that has one of these words, which `|` separates, as a word of its own. */
export const withWord = (words: string): RegExp => new RegExp(`(?<![a-z])(${words})(?![a-z])`, "i");

const QUALITY = withWord("acc|accuracy|f1|auc|auroc|map|iou|miou|dice|bleu|rouge|r2|score|reward|return|success|exact");
const ERRORS = "loss|err|error|perplexity|regret";
const ERROR_ACRONYMS = "r?mse|mae|s?mape|ppl|nll|bpb|wer|cer|fid";
export const ERROR_NAME = withWord(`${ERRORS}|${ERROR_ACRONYMS}`);

/** These may also begin or end a longer word, as in `runtime`. Inside one they mean nothing, as in `sentiment`. */
const BURDENS = `${ERRORS}|cost|time|latency|duration|elapsed`;
const LOWER_IS_BETTER = withWord(`(${BURDENS})[a-z]*|[a-z]*(${BURDENS})(e?s)?|${ERROR_ACRONYMS}`);

/** Words for the data that is kept for choosing, and for the data that is kept for the end. */
export const VALIDATION_WORDS = "val|valid|validation|eval|evaluation|dev";
export const TEST_WORDS = "test|testing";

/** `valLoss` as `val_Loss`. */
export const wordsApart = (name: string): string => name.replace(/(?<=[a-z])(?=[A-Z])/g, "_");

export const soundsLowerIsBetter = (name: string): boolean => LOWER_IS_BETTER.test(wordsApart(name));

/** Whether it names a measure of quality or of error. */
export const soundsLikeResult = (name: string): boolean => QUALITY.test(name) || ERROR_NAME.test(name);
