; A script may take the name RNE, and an interpolant must then not use it for the mode.
(declare-const RNE RoundingMode)
(declare-const x Float32)
(declare-const y Float32)
(declare-const z Float32)
(assert (! (= z (fp.add roundNearestTiesToEven x y)) :named a))
(assert (! (distinct z (fp.add roundNearestTiesToEven x y)) :named b))
(check-sat)
(get-interpolant (a))
