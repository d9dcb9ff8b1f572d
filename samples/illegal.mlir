// `convert-arith-to-emitc` lowers the sum, but has no way to compare vectors of floats.
func.func @below(%a: vector<4xf32>, %b: vector<4xf32>, %n: i32) -> (vector<4xi1>, i32) {
  %twice = arith.addi %n, %n : i32
  %less = arith.cmpf olt, %a, %b : vector<4xf32>
  return %less, %twice : vector<4xi1>, i32
}
