(declare-const RNE RoundingMode)
