#include "ui/treemap/squarify.h"

#include <QTest>

#include <random>

using namespace kc::ui;

class TreemapTest : public QObject {
    Q_OBJECT
private slots:
    void thePapersExampleComesOutAsDrawn()
    {
        const std::vector<QRectF> tiles = squarify(std::vector<double>{6, 6, 4, 3, 2, 2, 1}, {0, 0, 6, 4});
        QCOMPARE(tiles[0], QRectF(0, 0, 3, 2));
        QCOMPARE(tiles[1], QRectF(0, 2, 3, 2));
        QCOMPARE(tiles[2].height(), 7.0 / 3);
    }

    void tilesAreInProportionAndDoNotOverlap()
    {
        std::mt19937 random(10);
        for (int round = 0; round < 200; ++round) {
            std::vector<double> weights(1 + random() % 40);
            std::ranges::generate(weights, [&] { return 1.0 + static_cast<double>(random() % 5000); });
            std::ranges::sort(weights, std::greater());
            const QRectF bounds(5, 7, 50.0 + static_cast<double>(random() % 900),
                                50.0 + static_cast<double>(random() % 900));
            const double areaPerWeight = bounds.width() * bounds.height() / std::reduce(weights.begin(), weights.end());
            const std::vector<QRectF> tiles = squarify(weights, bounds);
            QCOMPARE(tiles.size(), weights.size());
            for (size_t i = 0; i < tiles.size(); ++i) {
                QVERIFY(std::abs(tiles[i].width() * tiles[i].height() / (weights[i] * areaPerWeight) - 1) < 1e-6);
                const QRectF inside = tiles[i].adjusted(1e-6, 1e-6, -1e-6, -1e-6);
                QVERIFY(bounds.contains(inside));
                QCOMPARE(std::ranges::count_if(tiles, [&](const QRectF& other) { return other.intersects(inside); }),
                         1);
            }
        }
    }
};

QTEST_GUILESS_MAIN(TreemapTest)
#include "tst_treemap.moc"
