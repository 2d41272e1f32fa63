#include "ui/shell/instancepage.h"

#include "ui/browse/keypanel.h"
#include "ui/browse/lookupbox.h"
#include "ui/hot/hotpage.h"
#include "ui/ledger/ledgerpage.h"
#include "ui/overview/overviewpage.h"
#include "ui/scan/scanbar.h"
#include "ui/treemap/treemappage.h"

#include <QShortcut>
#include <QSplitter>

namespace kc::ui {

InstancePage::InstancePage(std::unique_ptr<Instance> instance, std::unique_ptr<Demo> demo)
    : m_demo(std::move(demo))
    , m_instance(std::move(instance))
{
    auto* scanBar = new ScanBar(*m_instance);
    auto* banner = new Banner;
    auto* lookUp = new LookUpBox(*m_instance, [scanBar] { return scanBar->database(); });
    auto* overview = new OverviewPage(*m_instance);
    auto* ledger = new LedgerPage(*m_instance);
    auto* treemap = new TreemapPage(*m_instance);
    auto* hotKeys = new HotPage(*m_instance, [scanBar] { return scanBar->pace(); });

    auto* tabs = new QTabBar;
    tabs->setObjectName("views");
    tabs->setProperty("role", "views");
    tabs->setDrawBase(false);
    auto* pages = new QStackedWidget;
    const auto addView = [&](const QString& title, QWidget* page) {
        const int index = tabs->addTab(title);
        pages->addWidget(page);
        new QShortcut(QKeySequence(QStringLiteral("Ctrl+%1").arg(index + 1)), this,
                      [tabs, index] { tabs->setCurrentIndex(index); });
    };
    addView(tr("Overview"), overview);
    addView(tr("Ledger"), ledger);
    addView(tr("Treemap"), treemap);
    addView(tr("Hot keys"), hotKeys);

    auto* splitter = new QSplitter;
    splitter->setHandleWidth(Gap);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(pages);
    splitter->addWidget(new KeyPanel(*m_instance));
    splitter->setStretchFactor(0, 1);
    splitter->setSizes({10'000, 1});
    QVBoxLayout* layout = column({scanBar, banner});
    layout->addLayout(row({tabs, nullptr, lookUp}));
    layout->addWidget(splitter, 1);
    layout->setSpacing(6);
    layout->setContentsMargins(Gap + 2, Gap, Gap + 2, Gap + 2);
    auto* stripe = new QFrame;
    stripe->setFixedHeight(m_instance->color().isValid() ? 3 : 0);
    stripe->setStyleSheet("background: " + m_instance->color().name());
    QVBoxLayout* outer = column({stripe});
    outer->setSpacing(0);
    outer->addLayout(layout);
    setLayout(outer);
    setAutoFillBackground(true);
    setFocusProxy(scanBar);

    const auto showLedger = [tabs] { tabs->setCurrentIndex(Ledger); };
    connect(tabs, &QTabBar::currentChanged, pages, &QStackedWidget::setCurrentIndex);
    connect(overview, &OverviewPage::ledgerWanted, this, showLedger);
    connect(treemap, &TreemapPage::ledgerWanted, this, showLedger);
    connect(ledger, &LedgerPage::thresholdsWanted, this, &InstancePage::thresholdsWanted);
    connect(m_instance.get(), &Instance::notice, banner, &Banner::showNotice);
    connect(m_instance.get(), &Instance::problem, banner, &Banner::showProblem);
    new QShortcut(QKeySequence(Qt::Key_F5), this, [scanBar] { scanBar->start(); });
    new QShortcut(QKeySequence(Qt::Key_Escape), this, [this] { m_instance->selection().clear(); });
    new QShortcut(QKeySequence("Ctrl+L"), this, [lookUp] { lookUp->setFocus(Qt::ShortcutFocusReason); });
    new QShortcut(QKeySequence::Find, this, [showLedger, ledger] {
        showLedger();
        ledger->setFocus(Qt::ShortcutFocusReason);
    });
}

InstancePage::~InstancePage()
{
    // The widgets refer to the instance, so they go first.
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

} // namespace kc::ui
