#include "ui/browse/advicecard.h"

#include <QClipboard>
#include <QDialog>
#include <QGuiApplication>
#include <QTimer>

namespace kc::ui {
namespace {

QString actionTitle(const Advice& advice)
{
    switch (advice.kind) {
    case AdviceKind::Split:
    case AdviceKind::SplitByGroups:
        return QObject::tr("Split…");
    case AdviceKind::Expire:
        return QObject::tr("Set a TTL…");
    case AdviceKind::Trim:
        return QObject::tr("Trim…");
    case AdviceKind::MoveOut:
        return QObject::tr("Archive…");
    case AdviceKind::Delete:
        return QObject::tr("Delete safely…");
    case AdviceKind::Copies:
        return QObject::tr("Make copies…");
    case AdviceKind::Replicas:
        return QObject::tr("Copy the client settings");
    default:
        return advice.codeFile.isEmpty() ? QObject::tr("Copy the commands") : QObject::tr("Copy the Python code");
    }
}

} // namespace

AdviceCard::AdviceCard(AdviceKind kind)
{
    const QString name = fromUtf8(adviceName(kind));
    setObjectName("card:" + name);
    m_action->setObjectName("advice:" + name);
    m_show->setObjectName("show:" + name);
    m_gain->setObjectName("gain:" + name);
    m_title->setFont(headingFont(1));
    m_copied->hide();
    QVBoxLayout* layout = column({m_title, m_evidence, m_gain, m_cost});
    layout->setSpacing(4);
    layout->addSpacing(2);
    layout->addLayout(row({m_action, m_show, m_copied, nullptr}));
    layout->setContentsMargins(Gap, Gap - 2, Gap, Gap - 2);
    setProperty("role", "card");
    setLayout(layout);

    connect(m_action, &QPushButton::clicked, this, [this] {
        if (m_advice.code.isEmpty())
            emit actionWanted();
        else
            copyCode();
    });
    connect(m_show, &QPushButton::clicked, this, &AdviceCard::showCode);
}

void AdviceCard::display(const Advice& advice, int rank)
{
    m_advice = advice;
    m_title->setText(tr("%1. %2").arg(QString::number(rank), advice.title));
    m_evidence->setText(advice.evidence);
    m_gain->setText(tr("Gain: %1").arg(advice.gain));
    m_cost->setText(advice.cost);
    m_action->setText(actionTitle(advice));
    m_action->setAccessibleDescription(advice.title);
    setRole(*m_action, rank == 1 ? "primary" : "");
    m_show->setVisible(!advice.code.isEmpty());
}

void AdviceCard::copyCode()
{
    QGuiApplication::clipboard()->setText(m_advice.code);
    m_copied->show();
    QTimer::singleShot(2s, m_copied, &QWidget::hide);
}

void AdviceCard::showCode()
{
    auto* dialog = new QDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(m_advice.title);
    QPlainTextEdit* listing = makeListing("adviceCode", m_advice.title);
    listing->setPlainText(m_advice.code);
    QPushButton* copy = makeButton(tr("Copy"), "copyAdviceCode", "primary");
    QPushButton* close = makeButton(tr("Close"), "closeAdviceCode");
    QVBoxLayout* layout = column({makeCard(column({listing}))});
    layout->addLayout(row({makeLabel(m_advice.codeFile, "muted"), nullptr, close, copy}));
    layout->setContentsMargins(Gap, Gap, Gap, Gap);
    dialog->setLayout(layout);
    const QFontMetrics metrics = listing->fontMetrics();
    dialog->resize(metrics.horizontalAdvance(u'0') * 130,
                   metrics.lineSpacing() * std::min(listing->blockCount() + 9, 38));
    connect(close, &QPushButton::clicked, dialog, &QDialog::reject);
    connect(copy, &QPushButton::clicked, dialog, &QDialog::accept);
    connect(dialog, &QDialog::accepted, this, &AdviceCard::copyCode);
    dialog->open();
}

} // namespace kc::ui
