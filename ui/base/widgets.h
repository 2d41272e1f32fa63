#pragma once

#include <QBoxLayout>
#include <QComboBox>
#include <QFrame>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTabBar>

#include <functional>

namespace kc::ui {

constexpr int Gap = 10;

// Key names and server messages can hold markup, so every label and tooltip is made here, as plain text.
// A role selects a look in the theme.
QLabel* makeLabel(const QString& text = {}, const char* role = "");
QFont headingFont(double scale);
QLabel* makeHeading(const QString& text, double scale = 1);
QLabel* makeParagraph(const QString& text = {}, const char* role = "");
QString plainToolTip(const QString& text);
QString withoutMnemonics(QString text); // for buttons and tabs, where "&" has a meaning

// Hides the label while it has nothing to say.
void showIfAny(QLabel& label, const QString& text);
void setRole(QWidget& widget, const char* role);

QPushButton* makeButton(const QString& text, const char* objectName, const char* role = "");
QFrame* makeCard(QLayout* contents);

QWidget* makePanel(QLayout* contents);
QWidget* makeScrolling(QLayout* contents); // up and down only
QTabBar* makeTabBar(const char* objectName, const QStringList& titles = {});
QPlainTextEdit* makeListing(const char* objectName, const QString& accessibleName); // read-only, in a fixed font

QIcon colorDot(const QString& color); // none for an empty text

// A null widget stands for a stretch.
QHBoxLayout* row(std::initializer_list<QWidget*> widgets);
QVBoxLayout* column(std::initializer_list<QWidget*> widgets = {});

// States a risk, and calls `onAgreed` if the user accepts it. Cancel is the default.
void askConsent(QWidget* parent, const QString& risk, const QString& action, const std::function<void()>& onAgreed);

void askSavePath(QWidget* parent, const QString& title, const QString& fileName,
                 const std::function<void(const QString&)>& onChosen);

// One line of plain text that is cut short, rather than widening the window.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const char* role = "");
    void setFullText(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;
};

// A combo box that matches the theme's flat fields. A style sheet can give it an arrow only from an image file.
class Choice : public QComboBox {
public:
    explicit Choice(const QStringList& items = {});

protected:
    void paintEvent(QPaintEvent* event) override;
};

// A message on a tint, with any buttons that answer it. Hidden while it is empty.
class Callout : public QFrame {
    Q_OBJECT
public:
    explicit Callout(const char* objectName, std::initializer_list<QWidget*> buttons = {});

    void showNotice(const QString& text) { display(text, "notice"); }
    void showSuccess(const QString& text) { display(text, "success"); }
    void showCaution(const QString& text) { display(text, "caution"); }
    void showProblem(const QString& text) { display(text, "problem"); }
    QString text() const { return isHidden() ? QString() : m_label->text(); }

private:
    void display(const QString& text, const char* role);

    QLabel* m_label = makeParagraph();
};

// A message across the top of a page, until it is dismissed or replaced.
class Banner : public Callout {
    Q_OBJECT
public:
    Banner();
};

// A number under its caption, with a line that explains it.
class Figure : public QWidget {
public:
    Figure(const char* objectName, const QString& caption);
    void display(const QString& value, const QString& detail = {});

private:
    QLabel* m_value = makeHeading({}, 1.35);
    ElidedLabel* m_detail = new ElidedLabel("muted");
};

} // namespace kc::ui
