#include <Eigen/Eigenvalues>
#include <fstream>
#include <nlohmann/json.hpp>

#include "materials/baraff_witkin.hpp"
#include "materials/neo_hookean.hpp"
#include "materials/neo_hookean_log_free.hpp"
#include "materials/neo_hookean_sheet.hpp"
#include "support/catch.hpp"
#include "support/shapes.hpp"

namespace supple::testing {
namespace {

using Vector = Eigen::VectorXd;  // F or P, column by column
using Matrix = Eigen::MatrixXd;

struct Response {
    double energy;
    Vector stress;
    Matrix tangent;  // Projected
};
using Law = std::function<Response(const Vector&)>;

Point column(const Vector& F, int k) { return {F[3 * k], F[3 * k + 1], F[3 * k + 2]}; }
Mat3<double> solid_deformation(const Vector& F) { return {column(F, 0), column(F, 1), column(F, 2)}; }

Matrix dense(const Mat3<double>& a) { return Eigen::Map<const Matrix>(&a[0].x, 3, 3); }

Law sheet_law(const auto& respond) {
    return [respond](const Vector& F) {
        SheetResponse<double> out;
        respond(Mat32<double>{column(F, 0), column(F, 1)}, out);
        Matrix tangent(6, 6);
        tangent << dense(out.uu), dense(out.uv), dense(out.uv).transpose(), dense(out.vv);
        return Response{out.energy, Eigen::Map<const Vector>(&out.stress.u.x, 6), tangent};
    };
}

Law sheet_material(const auto& material) {
    return sheet_law([material](const Mat32<double>& F, SheetResponse<double>& out) { material.respond(F, out); });
}

Matrix dense(const SolidTangent<double>& tangent, const Svd<double>& frame) {
    Matrix result(9, 9);
    const Mat3<double> axes = transposed(frame.V);
    for (int a = 0; a < 3; ++a) {
        for (int b = 0; b < 3; ++b)
            result.block(3 * a, 3 * b, 3, 3) = dense(frame.U * tangent.block(axes[a], axes[b]) * transposed(frame.U));
    }
    return result;
}

Law solid_material(const auto& material) {
    return [material](const Vector& flat) {
        const Mat3<double> F = solid_deformation(flat);
        const Svd<double> frame = svd(F);
        return Response{material.energy(F), dense(material.stress(F)).reshaped(),
                        dense(SolidTangent(material.tangent(frame.sigma)), frame)};
    };
}

/// Checks the stress against central differences of the energy, and returns those of the stress.
Matrix exact_tangent(const Law& law, const Vector& F, double scale) {
    constexpr double kStep = 1e-6;
    Matrix tangent(F.size(), F.size());
    for (int i = 0; i < F.size(); ++i) {
        const Response ahead = law(F + kStep * Vector::Unit(F.size(), i)),
                       behind = law(F - kStep * Vector::Unit(F.size(), i));
        REQUIRE((ahead.energy - behind.energy) / (2 * kStep) == Approx(law(F).stress[i]).margin(1e-6 * scale));
        tangent.col(i) = (ahead.stress - behind.stress) / (2 * kStep);
    }
    return tangent;
}

Vector eigenvalues(const Matrix& a) { return Eigen::SelfAdjointEigenSolver<Matrix>(a).eigenvalues(); }

Matrix projected(const Matrix& a) {
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(a);
    return solver.eigenvectors() * solver.eigenvalues().cwiseMax(0).asDiagonal() * solver.eigenvectors().transpose();
}

Vector near_identity(int size, double spread, Random& random) {
    Vector F = Matrix::Identity(3, size / 3).reshaped();
    for (double& entry : F) entry += random.number(spread);
    return F;
}

struct Row {
    std::string family, name;
    std::function<Law(double, double)> make;
    bool projects_exactly;
};

const std::vector<Row>& models() {
    static const std::vector<Row> rows{
        {"solid", "NEO_HOOKEAN", [](double E, double nu) { return solid_material(NeoHookean{Moduli::solid(E, nu)}); },
         true},
        {"solid", "NEO_HOOKEAN_LOG_FREE",
         [](double E, double nu) { return solid_material(NeoHookeanLogFree{Moduli::solid(E, nu)}); }, true},
        {"membrane", "NEO_HOOKEAN",
         [](double E, double nu) { return sheet_material(NeoHookeanSheet{Moduli::sheet(E, nu)}); }, true},
        {"membrane", "BARAFF_WITKIN",
         [](double E, double nu) { return sheet_material(BaraffWitkin{Moduli::sheet(E, nu)}); }, false},
    };
    return rows;
}

Vector vector_of(const nlohmann::json& values) {
    const auto numbers = values.get<std::vector<double>>();
    return Eigen::Map<const Vector>(numbers.data(), count_of(numbers));
}

Vector by_columns(const nlohmann::json& rows) {
    const Vector flat = vector_of(rows);
    return Matrix(flat.reshaped(flat.size() / 3, 3).transpose()).reshaped();
}

}  // namespace

TEST_CASE("Energies, stresses and eigenvalues match the reference values") {
    const Row& model = models()[GENERATE(range(0, count_of(models())))];
    const auto family =
        nlohmann::json::parse(std::ifstream(SUPPLE_SOURCE_DIR "/tests/reference/material_values.json"))[model.family];
    int checked = 0;
    for (const auto& set : family["parameters"].items()) {
        if (!model.projects_exactly && set.value()["shear_ratio"] != 1) continue;
        const double E = set.value()["E"];
        const Law law = model.make(E, set.value()["nu"]);
        for (const auto& entry : family["values"][model.name][set.key()].items()) {
            CAPTURE(model.name, set.key(), entry.key());
            const Vector F = by_columns(family["gradients"][entry.key()]), stress = by_columns(entry.value()["P"]);
            const Vector wanted = vector_of(entry.value()["eigenvalues"]);
            const double scale = E + wanted.cwiseAbs().maxCoeff();
            const Response got = law(F);
            CHECK(got.energy == Approx(entry.value()["energy"].get<double>()).epsilon(1e-9).margin(1e-9 * E));
            CHECK((got.stress - stress).norm() <= 1e-9 * (E + stress.norm()));
            CHECK((eigenvalues(exact_tangent(law, F, scale)) - wanted).norm() <= 1e-6 * scale);
            if (model.projects_exactly) CHECK((eigenvalues(got.tangent) - wanted.cwiseMax(0)).norm() <= 1e-9 * scale);
            ++checked;
        }
    }
    CHECK(checked >= 14);
}

TEST_CASE("Tangents are the projection of the exact one, or a semidefinite bound on it") {
    const Row& model = models()[GENERATE(range(0, count_of(models())))];
    const Law law = model.make(1, GENERATE(-0.5, 0.0, 0.3, 0.49));
    Random random(3);
    for (int i = 0; i < 100; ++i) {
        const Vector F = near_identity(model.family == "solid" ? 9 : 6, i % 2 == 0 ? 0.1 : 1.5, random);
        const Matrix got = law(F).tangent, exact = exact_tangent(law, F, got.norm());
        CAPTURE(model.name, F);
        REQUIRE(eigenvalues(got)[0] >= -1e-9 * got.norm());
        if (model.projects_exactly) REQUIRE((got - projected(exact)).norm() <= 1e-6 * got.norm());
        if (i % 2 == 0) REQUIRE(eigenvalues(got - exact)[0] >= -0.1 * got.norm());
    }
}

TEST_CASE("Every model shows the asked E and nu at small strain") {
    const Row& model = models()[GENERATE(range(0, count_of(models())))];
    const double nu = GENERATE(-0.5, 0.0, 0.3, 0.49), strain = 1e-6;
    Matrix F = (1 - nu * strain) * Matrix::Identity(3, model.family == "solid" ? 3 : 2);
    F(0, 0) = 1 + strain;
    const Vector stress = model.make(1000, nu)(F.reshaped()).stress;
    CHECK(stress[0] / strain == Approx(1000).epsilon(1e-4));
    CHECK(stress[4] / strain == Approx(0).margin(0.1));
}

TEST_CASE("Wrinkling softens compression and leaves tension alone") {
    const Moduli moduli = Moduli::sheet(1, 0.3);
    const Law plain = sheet_material(BaraffWitkin{moduli}), wrinkled = sheet_material(BaraffWitkin{moduli, 0.99});
    Random random(4);
    for (int i = 0; i < 200; ++i) {
        const Vector any = near_identity(6, i % 2 == 0 ? 0.05 : 0.8, random),
                     taut = 1.2 * near_identity(6, 0.05, random);
        exact_tangent(wrinkled, any, 1);
        REQUIRE(eigenvalues(wrinkled(any).tangent)[0] >= -1e-9);
        REQUIRE(wrinkled(taut).energy == Approx(plain(taut).energy));
        REQUIRE((wrinkled(taut).tangent - exact_tangent(plain, taut, 1)).norm() < 1e-6);
    }
    const Vector squeezed = 0.9 * Matrix::Identity(3, 2).reshaped();
    CHECK(wrinkled(squeezed).energy == Approx(0.01 * plain(squeezed).energy));
}

TEST_CASE("Damping has exact derivatives, and no force on a rigid turn") {
    const Moduli viscous = Moduli::solid(1, 0.3);
    Random random(5);
    const Vector before = near_identity(9, 0.3, random);
    const Mat3<double> F0 = solid_deformation(before);
    const Law solid = [&](const Vector& flat) {
        const Mat3<double> F = solid_deformation(flat);
        const SolidDamping<double> damping(viscous, F, transposed(F0) * F0);
        SolidTangent<double> tangent({});
        tangent.add_damping(viscous, svd(F).sigma);
        return Response{damping.energy, dense(damping.stress).reshaped(), dense(tangent, svd(F))};
    };
    const Law sheet = sheet_law([&](const Mat32<double>& F, SheetResponse<double>& out) {
        add_damping(viscous, F, SheetMetric<double>::of({F0[0], F0[1]}), out);
    });
    const Vector spun =
        dense(Mat3<double>{turned(F0[0], {1, 2, 3}, 1), turned(F0[1], {1, 2, 3}, 1), turned(F0[2], {1, 2, 3}, 1)})
            .reshaped();
    for (const auto& [law, size] : {std::pair(solid, 9), std::pair(sheet, 6)}) {
        CHECK(law(spun.head(size)).stress.norm() < 1e-12);
        CHECK((law(spun.head(size)).tangent - exact_tangent(law, spun.head(size), 1)).norm() < 1e-6);
        exact_tangent(law, near_identity(size, 0.3, random), 1);
    }
}

}  // namespace supple::testing
