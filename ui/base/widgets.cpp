#include "ui/base/widgets.h"

#include <QFileDialog>
#include <QFontDatabase>
#include <QMessageBox>
#include <QPainter>
#include <QScrollArea>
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

QFont headingFont(double scale)
{
    QFont font;
    font.setBold(true);
    font.setPointSizeF(font.pointSizeF() * scale);
    return font;
}

QLabel* makeHeading(const QString& text, double scale)
{
    QLabel* label = makeLabel(text);
    label->setFont(headingFont(scale));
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

void showIfAny(QLabel& label, const QString& text)
{
    label.setText(text);
    label.setVisible(!text.isEmpty());
}

void setRole(QWidget& widget, const char* role)
{
    if (widget.property("role") == role)
        return;
    widget.setProperty("role", role);
    widget.style()->unpolish(&widget);
    widget.style()->polish(&widget);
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

QWidget* makePanel(QLayout* contents)
{
    auto* panel = new QWidget;
    panel->setLayout(contents);
    return panel;
}

QWidget* makeScrolling(QLayout* contents)
{
    auto* area = new QScrollArea;
    area->setFrameShape(QFrame::NoFrame);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setFocusPolicy(Qt::NoFocus);
    area->setWidgetResizable(true);
    area->setWidget(makePanel(contents));
    area->widget()->setAutoFillBackground(false);
    area->widget()->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    area->viewport()->setAutoFillBackground(false);
    return area;
}

QTabBar* makeTabBar(const char* objectName, const QStringList& titles)
{
    auto* tabs = new QTabBar;
    tabs->setObjectName(objectName);
    tabs->setProperty("role", "views");
    tabs->setDrawBase(false);
    tabs->setExpanding(false);
    for (const QString& title : titles)
        tabs->addTab(title);
    return tabs;
}

QPlainTextEdit* makeListing(const char* objectName, const QString& accessibleName)
{
    auto* listing = new QPlainTextEdit;
    listing->setObjectName(objectName);
    listing->setAccessibleName(accessibleName);
    listing->setReadOnly(true);
    listing->setLineWrapMode(QPlainTextEdit::NoWrap);
    listing->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    listing->setTabStopDistance(4 * listing->fontMetrics().horizontalAdvance(u' '));
    return listing;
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

Choice::Choice(const QStringList& items)
{
    addItems(items);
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

Callout::Callout(const char* objectName, std::initializer_list<QWidget*> buttons)
{
    setObjectName(objectName);
    QHBoxLayout* layout = row(buttons);
    layout->insertWidget(0, m_label, 1);
    layout->setContentsMargins(Gap + 2, 8, 8, 8);
    setLayout(layout);
    hide();
}

void Callout::display(const QString& text, const char* role)
{
    m_label->setText(text);
    setRole(*this, role);
    setVisible(!text.isEmpty());
}

Banner::Banner()
    : Callout("banner")
{
    QPushButton* dismiss = makeButton(tr("Dismiss"), "dismiss", "link");
    connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
    layout()->addWidget(dismiss);
    layout()->setContentsMargins(Gap + 2, 5, 6, 5);
}

Figure::Figure(const char* objectName, const QString& caption)
{
    m_value->setObjectName(objectName);
    m_value->setAccessibleDescription(caption);
    QVBoxLayout* layout = column({makeLabel(caption, "muted"), m_value, m_detail});
    layout->setSpacing(1);
    setLayout(layout);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed); // so that a row of them does not shift as they change
}

void Figure::display(const QString& value, const QString& detail)
{
    m_value->setText(value.isEmpty() ? QStringLiteral("–") : value);
    m_detail->setFullText(detail);
}

} // namespace kc::ui
