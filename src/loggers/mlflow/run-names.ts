// Tells a name that someone gave a run from one that MLflow made up, such as `bold-owl-512`.

/** The shape alone would take `cv-fold-1` for made up. */
const ANIMALS = new Set(
  `ant ape asp auk bass bat bear bee bird boar bug calf carp cat chimp cod colt conch cow crab crane croc crow cub
  deer doe dog dolphin donkey dove duck eel elk fawn finch fish flea fly foal fowl fox frog gnat gnu goat goose
  grouse grub gull hare hawk hen hog horse hound jay kit kite koi lamb lark loon lynx mare midge mink mole moose
  moth mouse mule newt owl ox panda penguin perch pig pug quail ram rat ray robin roo rook seal shad shark sheep
  shoat shrew shrike shrimp skink skunk sloth slug smelt snail snake snipe sow sponge squid squirrel stag steed
  stoat stork swan tern toad trout turtle vole wasp whale wolf worm wren yak zebra`.split(/\s+/),
);

export function chosenName(name: string | undefined): string | undefined {
  return name && !ANIMALS.has(/^[a-z]+-([a-z]+)-\d{1,4}$/.exec(name)?.[1] ?? "") ? name : undefined;
}
