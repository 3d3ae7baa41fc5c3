; A law that circuits prove.
(declare-const a (_ BitVec 12))
(declare-const b (_ BitVec 12))
(assert (bvult (bvadd a b) a))
(assert (bvuge (bvadd a b) b))
(check-sat)
