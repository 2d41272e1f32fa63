#include "ui/base/widgets.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QPainter>
#include <QStyle>

namespace kc::ui {
namespace {

template <typename Layout>
Layout* lineUp(std::initializer_list<QWidget*> widgets)
{
    auto* layout = new Layout;
    layout->setContentsMargins({});
    layout->setSpacing(Gap - 2);
    for (QWidget* widget : widgets) {
        if (widget)
            layout->addWidget(widget);
        else
            layout->addStretch(1);
    }
    return layout;
}

} // namespace

QLabel* makeLabel(const QString& text, const char* role)
{
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setProperty("role", role);
    return label;
}

QLabel* makeHeading(const QString& text, double scale)
{
    QLabel* label = makeLabel(text);
    QFont font = label->font();
    font.setBold(true);
    font.setPointSizeF(font.pointSizeF() * scale);
    label->setFont(font);
    return label;
}

QLabel* makeParagraph(const QString& text, const char* role)
{
    QLabel* label = makeLabel(text, role);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

QString plainToolTip(const QString& text)
{
    if (text.isEmpty())
        return {};
    const bool isShort = std::ranges::all_of(text.split(u'\n'), [](const QString& line) { return line.size() < 70; });
    return QStringLiteral("<p style='white-space:%1'>%2</p>").arg(isShort ? "pre" : "pre-wrap", text.toHtmlEscaped());
}

QString withoutMnemonics(QString text)
{
    return text.replace(u'&', QStringLiteral("&&"));
}

QPushButton* makeButton(const QString& text, const char* objectName, const char* role)
{
    auto* button = new QPushButton(text);
    button->setObjectName(objectName);
    button->setProperty("role", role);
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

QFrame* makeCard(QLayout* contents)
{
    auto* card = new QFrame;
    card->setProperty("role", "card");
    contents->setContentsMargins(Gap + 2, Gap, Gap + 2, Gap);
    card->setLayout(contents);
    return card;
}

QIcon colorDot(const QString& color)
{
    if (color.isEmpty())
        return {};
    QPixmap picture(48, 48);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor(color));
    painter.drawEllipse(9, 9, 30, 30);
    painter.end();
    return picture;
}

QHBoxLayout* row(std::initializer_list<QWidget*> widgets)
{
    return lineUp<QHBoxLayout>(widgets);
}

QVBoxLayout* column(std::initializer_list<QWidget*> widgets)
{
    return lineUp<QVBoxLayout>(widgets);
}

void askConsent(QWidget* parent, const QString& risk, const QString& action, const std::function<void()>& onAgreed)
{
    auto* box =
        new QMessageBox(QMessageBox::Warning, QObject::tr("Before going on"), risk, QMessageBox::Cancel, parent);
    box->setTextFormat(Qt::PlainText);
    box->setAttribute(Qt::WA_DeleteOnClose);
    QPushButton* agree = box->addButton(action, QMessageBox::AcceptRole);
    agree->setObjectName("agree");
    box->setDefaultButton(QMessageBox::Cancel);
    QObject::connect(agree, &QPushButton::clicked, parent, onAgreed);
    box->open();
}

void askSavePath(QWidget* parent, const QString& title, const QString& fileName,
                 const std::function<void(const QString&)>& onChosen)
{
    const QString suffix = QFileInfo(fileName).suffix();
    auto* dialog = new QFileDialog(parent, title, {}, QStringLiteral("%1 (*.%2)").arg(suffix.toUpper(), suffix));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(suffix);
    dialog->selectFile(fileName);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, onChosen);
    dialog->open();
}

ElidedLabel::ElidedLabel(const char* role)
{
    setTextFormat(Qt::PlainText);
    setProperty("role", role);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void ElidedLabel::setFullText(const QString& text)
{
    setText(text);
    setToolTip(plainToolTip(text));
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.drawText(contentsRect(), static_cast<int>(alignment()),
                     fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width()));
}

Choice::Choice()
{
    setSizeAdjustPolicy(AdjustToContents);
}

void Choice::paintEvent(QPaintEvent* event)
{
    QComboBox::paintEvent(event);
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(palette().text(), 1.3));
    painter.translate(width() - 12, height() / 2.0);
    painter.drawPolyline(QPolygonF({{-3.5, -1.5}, {0, 2}, {3.5, -1.5}}));
}

Banner::Banner()
{
    QPushButton* dismiss = makeButton(tr("Dismiss"), "dismiss", "link");
    connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
    QHBoxLayout* layout = row({m_label, dismiss});
    layout->setStretch(0, 1);
    layout->setContentsMargins(Gap + 2, 5, 6, 5);
    setLayout(layout);
    hide();
}

void Banner::display(const QString& text, const char* role)
{
    m_label->setText(text);
    setProperty("role", role);
    style()->polish(this);
    setVisible(!text.isEmpty());
}

} // namespace kc::ui
