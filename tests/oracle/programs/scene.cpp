// Classes, virtual calls, templates, lambdas, destructors and exceptions.
namespace scene {

struct OutOfRange { unsigned index; };

template <class T> class List {
  T *items = nullptr;
  unsigned used = 0, capacity = 0;

  void grow() {
    capacity = capacity ? 2 * capacity : 4;
    T *grown = new T[capacity];
    for (unsigned i = 0; i < used; i++) grown[i] = static_cast<T &&>(items[i]);
    delete[] items;
    items = grown;
  }

public:
  List() = default;
  List(const List &) = delete;
  ~List() { delete[] items; }
  void add(const T &item) {
    if (used == capacity) grow();
    items[used++] = item;
  }
  T &at(unsigned index) {
    if (index >= used) throw OutOfRange{index};
    return items[index];
  }
  const T *begin() const { return items; }
  const T *end() const { return items + used; }
};

struct Point {
  float x, y;
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  float cross(Point other) const { return x * other.y - y * other.x; }
};

struct Visitor;

struct Shape {
  static int alive;
  Shape *parent = nullptr;
  Shape() { alive++; }
  virtual ~Shape();
  virtual float area() const = 0;
  virtual bool accept(Visitor &) const;
  int depth() const { return parent ? 1 + parent->depth() : 0; }
};

struct Visitor {
  virtual bool enter(const Shape &, int depth) = 0;
  virtual void leave(const Shape &) noexcept {}
};

int Shape::alive;
Shape::~Shape() { alive--; }

bool Shape::accept(Visitor &visitor) const {
  struct Guard {
    Visitor &visitor;
    const Shape &shape;
    ~Guard() { visitor.leave(shape); }
  } guard{visitor, *this};
  return visitor.enter(*this, depth());
}

struct Circle final : Shape {
  float radius;
  explicit Circle(float radius) : radius(radius) {}
  float area() const override { return 3.14159f * radius * radius; }
};

struct Polygon : Shape {
  List<Point> corners;
  float area() const override {
    float twice = 0;
    for (const Point *p = corners.begin(); p + 1 < corners.end(); p++)
      twice += (p[0] - *corners.begin()).cross(p[1] - *corners.begin());
    return (twice < 0 ? -twice : twice) / 2;
  }
};

template <class Range, class Measure> float total(const Range &range, Measure measure) {
  float sum = 0;
  for (const auto &item : range) sum += measure(item);
  return sum;
}

const Shape &unit() {
  static Circle circle(1);
  return circle;
}

float weigh(const Point *points, unsigned count, unsigned chosen, Visitor &visitor) {
  Polygon polygon;
  Circle circle(count);
  List<Shape *> shapes;
  for (unsigned i = 0; i < count; i++) polygon.corners.add(points[i]);
  shapes.add(&polygon);
  shapes.add(&circle);
  try {
    if (auto *picked = dynamic_cast<Polygon *>(shapes.at(chosen))) picked->parent = &circle;
  } catch (const OutOfRange &error) {
    return -float(error.index);
  }
  return total(shapes, [&](Shape *shape) { return shape->accept(visitor) ? shape->area() : unit().area(); });
}

} // namespace scene
