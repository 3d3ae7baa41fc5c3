; Objectives that are too wide for ranks.
(declare-const b (_ BitVec 72))
(declare-const x (_ FloatingPoint 15 64))
(assert (bvsgt b (bvneg (_ bv5 72))))
(assert (fp.lt ((_ to_fp 15 64) RNE (- 3.0)) x ((_ to_fp 15 64) RNE (- 2.0))))
(minimize b :signed)
(maximize (fp.roundToIntegral RTN (fp.add RNE x x)))
(check-sat)
(get-value (b (= (fp.roundToIntegral RTN (fp.add RNE x x)) ((_ to_fp 15 64) RNE (- 5.0)))))
